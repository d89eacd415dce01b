db:
  url: "jdbc:sqlite:shop.db"
export:
  folder: "export"
poll:
  seconds: "10"

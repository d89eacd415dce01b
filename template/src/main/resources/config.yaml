inbox: "inbox"
outbox: "outbox"

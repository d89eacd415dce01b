CREATE TABLE orders (id INTEGER PRIMARY KEY, customer VARCHAR(80), quantity VARCHAR(20), price DECIMAL(10, 2));
CREATE TABLE invoices (order_id INTEGER, customer VARCHAR(80), total DECIMAL(12, 2));

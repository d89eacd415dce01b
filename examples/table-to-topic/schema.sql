CREATE TABLE orders (id INTEGER PRIMARY KEY, country VARCHAR(2), quantity INTEGER);
CREATE TABLE shipments (order_id INTEGER PRIMARY KEY, quantity INTEGER);
INSERT INTO orders VALUES (1, 'US', 3), (2, 'DE', 1), (3, 'US', 0);

CREATE TABLE accounts (id INTEGER PRIMARY KEY, name VARCHAR(80), postal VARCHAR(10));
INSERT INTO accounts VALUES (1, 'Acme', '94105'), (2, 'Globex', '10001'), (3, 'Initech', '94105');

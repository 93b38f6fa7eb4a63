-- Inserts, an index, a join and a grouping.
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, note TEXT);
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 600000)
INSERT INTO orders SELECT n, n * 7919 % 150000, hex(n * n) FROM numbers;
CREATE INDEX by_customer ON orders (customer, note);
SELECT count(*) FROM orders a JOIN orders b ON a.customer = b.customer AND a.note < b.note;
SELECT count(*) FROM (SELECT substr(note, 1, 8) AS start FROM orders GROUP BY start);

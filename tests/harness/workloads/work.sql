-- SPDX-License-Identifier: GPL-2.0
-- usage: sqlite3 [-cmd '.parameter set :rows 10000'] <work.sql
-- Fills a table in memory, and then indexes, joins, groups and searches it.

CREATE TABLE readings(id INTEGER PRIMARY KEY, sensor TEXT, value INTEGER);

WITH RECURSIVE numbers(n) AS (
	SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < coalesce(:rows, 10000)
)
INSERT INTO readings SELECT n, 'sensor-' || (n % 97), n * 7919 % 10007 FROM numbers;

CREATE INDEX by_value ON readings(value);

SELECT count(*) FROM readings a JOIN readings b ON b.id = a.value WHERE a.sensor < b.sensor;
SELECT sensor, sum(value) AS total FROM readings GROUP BY sensor ORDER BY total DESC LIMIT 1;
SELECT count(*) FROM readings WHERE sensor LIKE '%-1_';

-- One statement a line, run in order on the model and on PostgreSQL, right and wrong alike.
-- After " -- " come its parameters, as text, with "|" between them.
INSERT INTO a DEFAULT VALUES RETURNING *
INSERT INTO a (i, s, c, f, u, at, plain, span) VALUES (1, 'one', 'abc', true, 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', '2026-03-01 12:00:00.25+02', '2026-03-01T12:00:00+02', '1 day 02:00:00') RETURNING *
INSERT INTO a (i, s, c, f, u, at, span) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING * -- +2|订单|ab    |Off|{a0eebc999c0b4ef8bb6d6bb9bd380a12}|2024-02-29|-1.5 hours
INSERT INTO public.a (i, s) VALUES (3, 3), (4, true), (NULL, now()), (DEFAULT, DEFAULT) RETURNING a.id, a.*
INSERT INTO a (c) VALUES ('abcd')
INSERT INTO a (c) VALUES ($1) RETURNING id -- 订单号
INSERT INTO a (c) VALUES ($1) -- 订单号码
INSERT INTO a (i) VALUES (2147483648)
INSERT INTO a (i) VALUES ($1) -- 2147483648
INSERT INTO a (i) VALUES ($1) -- 1.5
INSERT INTO a (i) VALUES ('x')
INSERT INTO a (i) VALUES (true)
INSERT INTO a (i) VALUES (-5)
INSERT INTO a (i, small) VALUES (7, 7)
INSERT INTO a (small) VALUES (40000)
INSERT INTO a (id) VALUES (NULL)
INSERT INTO a (u) VALUES ($1) -- order-1
INSERT INTO a (u) VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')
INSERT INTO a (f) VALUES ($1) -- o
INSERT INTO a (s, c) VALUES ($1, $1) -- a
INSERT INTO a (i, i) VALUES (1, 1)
INSERT INTO a (i) VALUES (1, 2)
INSERT INTO a (i, s) VALUES (1)
INSERT INTO a (i) VALUES (1), (1, 2)
INSERT INTO a (i) VALUES (i)
INSERT INTO a (i) VALUES (DEFAULT + 1)
INSERT INTO a (nothing) VALUES (1)
INSERT INTO a (i) VALUES (1) RETURNING count(*)
INSERT INTO a (i) VALUES (1) ON CONFLICT (i) DO NOTHING
INSERT INTO a (i) VALUES (1) ON CONFLICT ON CONSTRAINT nothing DO NOTHING
INSERT INTO a (i) VALUES (1) ON CONFLICT DO UPDATE SET i = 1
INSERT INTO a (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET i = i + 1
INSERT INTO a (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET i = 1 RETURNING excluded.i
INSERT INTO a (id, s) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET s = excluded.s || $1, small = DEFAULT WHERE a.s IS NULL RETURNING * -- x
INSERT INTO a DEFAULT VALUES RETURNING id
INSERT INTO nothing VALUES (1)
INSERT INTO "Mixed Case" ("Key") VALUES ('it''s') RETURNING *
INSERT INTO "Mixed Case" ("Key") VALUES (E'it\'s')
INSERT INTO "Mixed Case" (id, "Key") VALUES (5, 'b')
INSERT INTO "Mixed Case" VALUES (DEFAULT, 'b', 2) RETURNING *
INSERT INTO "Mixed Case" ("Key") VALUES ('c') RETURNING *
INSERT INTO "Mixed Case" ("Key") VALUES ('d')
UPDATE "Mixed Case" SET id = 1
UPDATE "Mixed Case" SET id = DEFAULT RETURNING id
SELECT * FROM a ORDER BY id
SELECT id, i AS s FROM a x ORDER BY s DESC NULLS LAST, 1 LIMIT $1 OFFSET $2 -- 3|1
SELECT id FROM a ORDER BY -i, x.id
SELECT id FROM a ORDER BY -i, a.id OFFSET 2 ROWS FETCH FIRST 2 ROWS ONLY
SELECT id FROM a ORDER BY s, id LIMIT ALL
SELECT id FROM a LIMIT 0
SELECT id FROM a LIMIT -1
SELECT id FROM a OFFSET -1
SELECT id FROM a LIMIT i
SELECT id FROM a LIMIT true
SELECT id FROM a ORDER BY 2
SELECT id FROM a ORDER BY 'x'
SELECT id AS x, i AS x FROM a ORDER BY x
SELECT FROM a
SELECT *
SELECT a.id FROM a x
SELECT id FROM a x WHERE id = 1 FOR UPDATE OF x
SELECT id FROM a x FOR UPDATE OF a
SELECT count(*), count(i), sum(i), sum(id), sum(span), min(at), max(s), max(span) FROM a
SELECT count(*) + 1, coalesce(sum(i), 0), max(i) FROM a WHERE false
SELECT count(*) FROM a OFFSET 1
SELECT count(*)
SELECT count(*), id FROM a
SELECT count(*) FROM a FOR UPDATE
SELECT count(count(*)) FROM a
SELECT id FROM a WHERE count(*) > 0
SELECT sum(s) FROM a
SELECT min(f) FROM a
SELECT id FROM a WHERE i
SELECT id FROM a WHERE s = 1
SELECT id FROM a WHERE u = $1 -- a0eebc99-9c0b4ef8-bb6d6bb9-bd380a11
SELECT id FROM a WHERE u = s
SELECT id FROM a WHERE f IS NOT TRUE AND i NOT IN (2, 3) AND i NOT BETWEEN 5 AND 6
SELECT id FROM a WHERE i NOT IN (2, NULL)
SELECT id FROM a WHERE at < now() - $1::interval -- 30 days
SELECT id FROM a WHERE at < now() - $1 -- 00:00:30
SELECT id FROM a WHERE id = 99 AND i = 1 / 0
SELECT id FROM a WHERE false AND i = 1 / 0
SELECT CASE WHEN $1 = 0 THEN i ELSE 1 / $1 END FROM a -- 0
SELECT CASE WHEN id > 0 THEN i ELSE 1 / $1 END FROM a -- 0
SELECT 1 WHERE false
SELECT 1, -1, - -1, +1, -2147483648, 2147483648, -9223372036854775808, 'a', NULL, true
SELECT 7 / 2, -7 / 2, -7 % 3, mod(7, -3), 2 * 3 - 1
SELECT 2147483647 + 1
SELECT -2147483648 / -1
SELECT -9223372036854775808 % -1, 32767::int2 + 1
SELECT 32767::int2 + 1::int2
SELECT 9223372036854775807 + 1
SELECT $1 + $2 -- 1|2
SELECT $1, $2 + 1, $3 || 'x', $4::boolean -- a|1|2|yes
SELECT $1 IS NULL -- a
SELECT $1 IS NULL OR $1 = 1 -- 1
SELECT $1::int IS NULL OR $1 = 1 -- 1
SELECT $2 -- a|b
SELECT $1
SELECT 1 -- 1
SELECT $0
SELECT 1 || 2
SELECT 'a' || 1 || true || now() || LOCALTIMESTAMP, 'a' || NULL, length('订单'), hashtext('order-1'), hashtext('')
SELECT 'abcdef'::varchar(2), CAST(' 12 ' AS bigint), 1::boolean, true::int, 12::text::int2, now()::timestamp(3)
SELECT 1::bigint::boolean
SELECT now()::int
SELECT coalesce(NULL, 1, 1 / 0), nullif(1, 1), nullif('a', 'b'), greatest(1, NULL, 3), least('b', 'a')
SELECT coalesce(1, 'a')
SELECT coalesce(1, true)
SELECT CASE i WHEN 1 THEN 'one' WHEN 2 THEN s END, CASE WHEN f THEN 1 ELSE id END FROM a
SELECT NULL IS DISTINCT FROM NULL, 1 IS NOT DISTINCT FROM NULL, NULL IS UNKNOWN, NULL AND false, NULL OR true, NOT NULL
SELECT 'B' < 'a', 'é' > 'z', false < true, 1 != 2
SELECT now(), CURRENT_TIMESTAMP, transaction_timestamp(), statement_timestamp(), clock_timestamp()
SELECT now() + '1 week', interval '90 min' + now(), now() - timestamp '2025-12-30 01:00', -interval '1h 1m 1s 1ms'
SELECT $1 * interval '1 second', interval '0.5 days' * 3, ($2 || ' seconds')::interval, interval '10' -- 30|45
SELECT interval '1 day' = interval '24 hours', interval '-1 day +02:00', interval '-00:00:01.5', timestamptz '2026-01-01 00:00:00-05:30'
SELECT now() + now()
SELECT now() + 1
SELECT pg_advisory_xact_lock(NULL)
SELECT pg_try_advisory_xact_lock(-1, -1)
SELECT pg_advisory_xact_lock('a'::text)
SELEC 1
SELECT 1; SELECT 2
UPDATE a SET c = 'abcd' WHERE false
UPDATE a SET i = 1, i = 2
UPDATE a SET i = i WHERE id < 3
UPDATE a SET i = small, small = i WHERE id = 2 RETURNING *
UPDATE a x SET s = $1 WHERE x.s = $1 RETURNING $1 -- one
UPDATE a SET id = id + 1
UPDATE a SET i = 10 / (id - 3)
DELETE FROM ONLY a WHERE i IS NULL RETURNING id
COMMIT
ROLLBACK
SAVEPOINT s
RELEASE s
ROLLBACK TO s
SET LOCAL lock_timeout = 1
SET lock_timeout TO '1.5 min'
SET lock_timeout = -1
SET lock_timeout = '25d'
SET lock_timeout = 1, 2
SET deadlock_timeout = 0
RESET lock_timeout
SET default_transaction_isolation = 'nonsense'
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ
START TRANSACTION ISOLATION LEVEL READ UNCOMMITTED, READ WRITE
BEGIN ISOLATION LEVEL READ COMMITTED
SET transaction_isolation = 'repeatable read'
SELECT 1;
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ
SET TRANSACTION ISOLATION LEVEL READ COMMITTED
SELEC 1
SELECT nothing
BEGIN
END
BEGIN
SAVEPOINT s
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ
RELEASE s
ROLLBACK TO nothing
ROLLBACK TO SAVEPOINT s
DELETE FROM a
ABORT
SELECT * FROM a
SELECT $1 IN (i, 2, 3), '4' IN (i, s), small IN ($2, 5) FROM a -- 1|40000
SELECT $1 IN (i, s) FROM a -- 1
SELECT 1 IN (2, 'a'::text)
SELECT 1 / (id - id) + $1, 1 / (id - id) = 1 AND false FROM a WHERE $2 -- 1|f
SELECT 1 / (id - id) + NULL, 1 / (id - id) = 1 AND false FROM a

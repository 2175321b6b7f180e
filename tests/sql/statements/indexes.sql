-- An index never changes which rows a condition finds.
CREATE TABLE logs (
    id UInt32, user UInt64, tags Array(String), line Nullable(String), text String,
    INDEX by_user user TYPE bloom_filter, INDEX by_tag tags TYPE bloom_filter, INDEX by_line line TYPE bloom_filter,
    INDEX by_word text TYPE tokenbf_v1(1024, 2, 0), INDEX by_lower lower(text) TYPE ngrambf_v1(3, 1024, 2, 0)
) ENGINE = MergeTree ORDER BY id;
INSERT INTO logs SELECT number, number * 7919 % 40009, ['t' || toString(number % 20000)], nullIf(toString(number), '5'), 'GET /Item' || toString(number) || ' é' FROM numbers(40000);
SELECT id FROM logs WHERE user = 7919 OR user IN (15838, 50000) OR has(tags, 't19999') OR line = '20001' ORDER BY id;
--: id UInt32
--> 1
--> 2
--> 19999
--> 20001
--> 39999
SELECT id FROM logs WHERE hasToken(text, 'Item39999') OR hasTokenCaseInsensitive(text, 'ITEM17000') OR text = 'GET /Item3 é' ORDER BY id;
--: id UInt32
--> 3
--> 17000
--> 39999
SELECT id FROM logs WHERE text LIKE '%tem3999_ é' OR text ILIKE 'get /item16384%' OR lower(text) LIKE '%/item2000 %' ORDER BY id;
--: id UInt32
--> 2000
--> 16384
--> 39990
--> 39991
--> 39992
--> 39993
--> 39994
--> 39995
--> 39996
--> 39997
--> 39998
--> 39999
SELECT count() FROM logs WHERE text NOT LIKE '%Item39999%' AND user != 7919 AND NOT hasToken(text, 'Item1');
--: count() UInt64
--> 39998
SELECT count() FROM logs WHERE hasToken(text, 'Item') OR user = -1;
--: count() UInt64
--> 0

-- A text index says what the words of a search are.
CREATE TABLE notes (id UInt8, a String, b String, INDEX i a TYPE text(tokenizer = ngrams(3)), INDEX j b TYPE text(tokenizer = 'splitByNonAlpha', preprocessor = lower(b))) ENGINE = MergeTree ORDER BY id;
INSERT INTO notes VALUES (1, 'clickhouse', 'Big Cat'), (2, 'brick', 'small dog');
SELECT id FROM notes WHERE hasAllTokens(a, 'lick');
--: id UInt8
--> 1
SELECT id FROM notes WHERE hasAnyTokens(b, 'CAT mouse');
--: id UInt8
--> 1

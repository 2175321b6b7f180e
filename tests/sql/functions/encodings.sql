SELECT hex(256), hex(-1), hex(1.5), hex('é'), bin(5), unhex('616263'), unbin('1100001'), char(104, 105), conv('ff', 16, 2);
--: hex(256) String	hex(-1) String	hex(1.5) String	hex(\'é\') String	bin(5) String	unhex(\'616263\') String	unbin(\'1100001\') String	char(104, 105) String	conv(\'ff\', 16, 2) String
--> 0100	FF	000000000000F83F	C3A9	00000101	abc	a	hi	11111111
SELECT base64Encode('a?>'), base64URLEncode('a?>'), base64Decode('aGk='), tryBase64Decode('?'), base32Encode('hi'), base58Encode('\0hi');
--: base64Encode(\'a?>\') String	base64URLEncode(\'a?>\') String	base64Decode(\'aGk=\') String	tryBase64Decode(\'?\') String	base32Encode(\'hi\') String	base58Encode(\'\\0hi\') String
--> YT8+	YT8-	hi		NBUQ====	18wr
SELECT base64Decode('?');
--! INCORRECT_DATA
SELECT reinterpretAsUInt16('ab'), reinterpretAsString(25185), reinterpret(toInt8(-1), 'UInt8'), reinterpret('abcd', 'Array(UInt16)');
--: reinterpretAsUInt16(\'ab\') UInt16	reinterpretAsString(25185) String	reinterpret(toInt8(-1), \'UInt8\') UInt8	reinterpret(\'abcd\', \'Array(UInt16)\') Array(UInt16)
--> 25185	ab	255	[25185,25699]
SELECT UUIDNumToString(UUIDStringToNum('61f0c404-5cb3-11e7-907b-a6006ad3dba0', 2)), UUIDv7ToDateTime(toUUID('018f05c9-4ab8-7b86-b64e-c9f03fbd45d1'));
--: UUIDNumToString(UUIDStringToNum(\'61f0c404-5cb3-11e7-907b-a6006ad3dba0\', 2)) String	UUIDv7ToDateTime(toUUID(\'018f05c9-4ab8-7b86-b64e-c9f03fbd45d1\')) DateTime64(3)
--> 04c4f061-b35c-e711-907b-a6006ad3dba0	2024-04-22 12:30:29.048

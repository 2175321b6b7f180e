SELECT round(financialNetPresentValue(0.1, [-100, 60, 60]), 6) AS a, round(financialInternalRateOfReturn([-100, 60, 60]), 4) AS b, round(financialInternalRateOfReturnExtended([-100, 120], [toDate('2020-01-01'), toDate('2021-06-01')]), 4) AS c;
--: a Float64	b Float64	c Float64
--> 4.132231	0.1307	0.1374

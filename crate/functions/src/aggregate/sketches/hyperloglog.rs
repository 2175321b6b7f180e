//! HyperLogLog, with the estimator of Otmar Ertl, which needs no tables of bias.

pub(super) struct HyperLogLog {
    /// For each bucket, the most leading zeros that a hash has had after the bucket's bits, plus one.
    registers: Box<[u8]>,
    /// How many registers have each value, so that an estimate need not read them all.
    histogram: [u32; 64],
}

impl HyperLogLog {
    pub fn new(precision: u32) -> HyperLogLog {
        let mut histogram = [0; 64];
        histogram[0] = 1 << precision;
        HyperLogLog { registers: vec![0; 1 << precision].into(), histogram }
    }

    pub fn registers(&self) -> &[u8] {
        &self.registers
    }

    #[inline]
    pub fn insert(&mut self, hash: u64) {
        let precision = self.registers.len().trailing_zeros();
        let zeros = (hash << precision | 1 << (precision - 1)).leading_zeros();
        self.raise((hash >> (64 - precision)) as usize, zeros as u8 + 1);
    }

    /// They are as many as its own.
    pub fn merge(&mut self, registers: &[u8]) {
        registers.iter().enumerate().for_each(|(bucket, &value)| self.raise(bucket, value.min(63)));
    }

    #[inline]
    fn raise(&mut self, bucket: usize, value: u8) {
        let register = &mut self.registers[bucket];
        if value > *register {
            self.histogram[usize::from(std::mem::replace(register, value))] -= 1;
            self.histogram[usize::from(value)] += 1;
        }
    }

    /// With 64 bits of hash no register is ever full, so the correction for those is left out.
    pub fn estimate(&self) -> f64 {
        let size = self.registers.len() as f64;
        let filled = self.histogram[1..].iter().rfold(0.0, |sum, &count| 0.5 * (sum + f64::from(count)));
        let empty_share = f64::from(self.histogram[0]) / size;
        // The series x + x² + 2x⁴ + 4x⁸ + …
        let mut sigma = empty_share;
        let mut power = empty_share;
        for doublings in 0..32 {
            power *= power;
            sigma += power * f64::from(1u32 << doublings);
        }
        size * size / (2.0 * std::f64::consts::LN_2) / (size * sigma + filled)
    }
}

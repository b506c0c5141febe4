//! The same as ../../library/waves.c.

#[ulpc_rs::kernel(sin, reproducible)]
fn sine(x: f32) -> f32;

#[ulpc_rs::kernel(pow, reproducible)]
fn power(x: f64, y: f64) -> f64;

fn main() {
    let bases = Vec::from_iter((0..1000).map(|i| f64::from(i) / 16.0));
    let exponents = Vec::from_iter((0..1000).map(|i| f64::from(i - 500) / 2.0));
    let mut powers = vec![0.0; 1000];
    power_slice(&bases, &exponents, &mut powers);
    for (i, power) in powers.iter().enumerate() {
        println!("{:08x} {:016x}", sine((i * i) as f32 / 8.0).to_bits(), power.to_bits());
    }
}

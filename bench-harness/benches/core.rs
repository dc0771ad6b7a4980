//! Criterion benches of the core: every quick case of every workload, at each SIMD level, on one
//! thread. `cargo bench -p ghostlight-bench -- rays/avx2` runs a part.

use criterion::Criterion;
use ghostlight_bench::workloads;
use ghostlight_core::SimdLevel;
use ghostlight_scenes::{Device, use_threads};

fn main() -> anyhow::Result<()> {
    use_threads(Some(1))?;
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for case in workloads::all()?.iter().filter(|case| case.quick) {
        for level in SimdLevel::available() {
            // Prepared on first use, so that filtered-out cases cost nothing.
            let mut job = None;
            criterion.bench_function(
                &format!("{}/{}/{}", case.workload, level.name(), case.name),
                |bencher| {
                    let job = job.get_or_insert_with(|| {
                        case.prepare(Device::Cpu(level)).expect("the CPU runs every case")
                    });
                    bencher.iter(|| job.compute().expect("the CPU runs every case"));
                },
            );
        }
    }
    criterion.final_summary();
    Ok(())
}

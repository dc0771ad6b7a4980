//! Skinning against a plain glam loop, built for this CPU.

use crate::table::{Table, check_agreement, time};
use anyhow::Result;
use ghostlight_bench::workloads::ceilings::copy_job;
use ghostlight_bench::workloads::skin::{BYTES_EACH, COUNTS, Input, name};
use ghostlight_core::Cpu;
use ghostlight_core::mesh::{Skin, Vertices, VerticesMut};
use glam::{Mat4, Vec3, Vec3A};
use rayon::prelude::*;

fn glam_loop(
    Input { palette, influences, rest }: &Input,
    [positions, normals]: &mut [Vec<Vec3>; 2],
) {
    (influences, &rest[0], &rest[1], positions, normals)
        .into_par_iter()
        .with_min_len(4096)
        .for_each(|(influence, position, normal, new_position, new_normal)| {
            let term = |slot: usize| -> Mat4 {
                palette[usize::from(influence.joints[slot])] * influence.weights[slot]
            };
            let matrix = term(0) + term(1) + term(2) + term(3);
            *new_position = matrix.transform_point3a(Vec3A::from(*position)).into();
            *new_normal = matrix.transform_vector3a(Vec3A::from(*normal)).normalize().into();
        });
}

pub fn run(table: &mut Table) -> Result<()> {
    for count in COUNTS {
        if !table.wants(&name(count)) {
            continue;
        }
        let (mut job, mut copy) =
            (table.our_job(&name(count))?, copy_job(table.device, count * BYTES_EACH / 2)?);
        let (ours, floor) = (time(|| job.compute())?, time(|| copy.compute())?);
        if !table.on_cpu() {
            table.add(&name(count), "device copy", ours, floor, Some(floor));
            continue;
        }
        let input = Input::new(count);
        let (mut theirs, [mut positions, mut normals]) = (input.rest.clone(), input.rest.clone());
        let plain = time(|| {
            glam_loop(&input, &mut theirs);
            Ok(())
        })?;
        let (rest, posed) = (
            Vertices { positions: &input.rest[0], normals: &input.rest[1] },
            VerticesMut { positions: &mut positions, normals: &mut normals },
        );
        Skin::new(&input.influences, 1)?.apply(Cpu::serial(), &input.palette, rest, posed)?;
        check_agreement(
            "the glam loop",
            &[positions, normals].concat(),
            &theirs.concat(),
            0.0,
            |a, b| a.abs_diff_eq(*b, 1e-5),
        )?;
        table.add(&name(count), "native glam loop", ours, plain, Some(floor));
    }
    Ok(())
}

//! Light probes.

use crate::call::{call, call_for, choose, given};
use crate::{Input, Jobs, Output, Status, jobs::cpu, ray::Tree, sh::Harmonics};
use ghostlight_core::probes::{
    self, Packed12, Packed36, ProbeField, ReceiverLight, Receivers, Schedule, Updates,
};
use ghostlight_core::{glam::Vec3, sky::Sky};
use std::mem::MaybeUninit;

/// Which probes a step works on.
#[repr(C)]
pub enum ProbeUpdates {
    /// All of them, occlusion and sky.
    All,
    /// Those whose sky has changed enough, occlusion and sky.
    ByChange,
    /// The sky of those, and the occlusion of a few in turn.
    TwoTiers,
}

/// Probes that hold the sky's light, without the sun.
pub struct Probes(ProbeField, Schedule);

/// Places `GhlVec3` probes so that their density follows that of `GhlVec3` points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_probes_place(
    jobs: Option<&Jobs>,
    points: Input,
    positions: Output,
) -> Status {
    call(|| {
        positions.fill(
            "positions",
            probes::place(cpu(jobs).executor, &points.read("points")?, positions.count)?
                .into_iter(),
        )
    })
}

/// Dark probes at `GhlVec3` positions, with `GhlProbeUpdates`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_probes_new(
    positions: Input,
    updates: u32,
    result: Option<&mut MaybeUninit<Box<Probes>>>,
) -> Status {
    call_for(result, || {
        let updates =
            choose("updates", updates, &[Updates::All, Updates::ByChange, Updates::TwoTiers])?;
        Ok(Box::new(Probes(
            ProbeField::new(&positions.read("positions")?)?,
            Schedule::new(updates),
        )))
    })
}

/// Runs one step, which is meant to be 16 ms. The first updates every probe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_probes_update(
    jobs: Option<&Jobs>,
    probes: Option<&mut Probes>,
    occluders: Option<&Tree>,
    sky: Option<&Sky>,
) -> Status {
    call(|| {
        let (Probes(field, schedule), Tree(occluders)) = (given!(probes), given!(occluders));
        field.update(cpu(jobs), occluders, &schedule.step(&given!(sky).light()?));
        Ok(())
    })
}

/// Writes a `GhlPacked36` for each probe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_probes_read(probes: Option<&Probes>, packed: Output) -> Status {
    call(|| packed.fill("packed", given!(probes).0.packed().iter().copied()))
}

/// Writes a `uint32_t` for each 32 probes, with a bit for each that the last step updated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_probes_updated(probes: Option<&Probes>, mask: Output) -> Status {
    call(|| mask.fill("mask", given!(probes).0.updated().iter().copied()))
}

/// Writes a `uint32_t[4]` for each `GhlVec3` point: the nearest probes that it can see, or
/// `GHL_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_probes_bind(
    jobs: Option<&Jobs>,
    probes: Option<&Probes>,
    occluders: Option<&Tree>,
    points: Input,
    bindings: Output,
) -> Status {
    call(|| {
        bindings.write("bindings", |bindings| {
            probes::bind(
                cpu(jobs).executor,
                given!(probes).0.positions(),
                &given!(occluders).0,
                &points.read("points")?,
                bindings,
            )
        })
    })
}

/// Writes a `uint8_t[4]` for each `GhlInstance`, from its binding: the red, green and blue that a
/// white, level surface gets from the sky, as shares of `result`, and the share of the sun.
#[allow(clippy::too_many_arguments)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_probes_light(
    jobs: Option<&Jobs>,
    probes: Option<&Probes>,
    occluders: Option<&Tree>,
    sky: Option<&Sky>,
    instances: Input,
    bindings: Input,
    lights: Output,
    result: Option<&mut MaybeUninit<Vec3>>,
) -> Status {
    call_for(result, || {
        let sky = given!(sky).light()?;
        let light = ReceiverLight { sky, full_sky: sky.most_ambient(), lift: 0.0, sharing_bits: 0 };
        let receivers = Receivers {
            instances: &instances.read("instances")?,
            levels: &[],
            bindings: &bindings.read("bindings")?,
        };
        lights.write("lights", |lights| {
            given!(probes).0.light(cpu(jobs), &given!(occluders).0, &light, receivers, lights)
        })?;
        Ok(light.full_sky)
    })
}

/// Frees probes; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_probes_free(probes: Option<Box<Probes>>) {
    drop(probes);
}

/// Packs nine coefficients into 36 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_pack36(
    sh: Option<&Harmonics>,
    result: Option<&mut MaybeUninit<Packed36>>,
) -> Status {
    call_for(result, || Ok(Packed36::new(&given!(sh).get()?)))
}

/// The coefficients of that packing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_unpack36(
    packed: Option<&Packed36>,
    result: Option<&mut MaybeUninit<Harmonics>>,
) -> Status {
    call_for(result, || Ok(given!(packed).unpack().into()))
}

/// Packs nine coefficients into 12 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_pack12(
    sh: Option<&Harmonics>,
    result: Option<&mut MaybeUninit<Packed12>>,
) -> Status {
    call_for(result, || Ok(Packed12::new(&given!(sh).get()?)))
}

/// The coefficients of that packing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_unpack12(
    packed: Option<&Packed12>,
    result: Option<&mut MaybeUninit<Harmonics>>,
) -> Status {
    call_for(result, || Ok(given!(packed).unpack().into()))
}

//! Drops a ball, hears it land, and rolls the world back.

use ghostlight_core::physics::{Body, Settings, Snapshot, World};
use ghostlight_core::{Cpu, Error, glam::vec2};

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::for_bodies(2))?;
    world.add(Body::rectangle(vec2(0.0, -1.0), vec2(10.0, 1.0), Body::STATIC))?;
    let ball = world.add(Body { restitution: 0.5, ..Body::circle(vec2(0.0, 3.0), 0.5, 1.0) })?;
    let (mut start, mut events, mut endings) = (Snapshot::default(), Vec::new(), Vec::new());
    world.save(&mut start);
    for _ in 0..2 {
        world.restore(&start)?;
        for step in 0..60 {
            world.step(Cpu::serial())?;
            world.events(&mut events);
            events
                .iter()
                .filter(|event| event.began)
                .for_each(|_| println!("landed in step {step}"));
        }
        endings.push(world.body(ball)?);
    }
    assert_eq!(endings[0], endings[1]);
    Ok(())
}

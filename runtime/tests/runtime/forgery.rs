//! Loads and runs any bytes as a bundle, past its checksum. The fuzzer uses this too.

use regraft::formats::Role::{Action, Composite, Decorator};
use regraft::{ANY_DECLARED, Call, Listen, Next, Nodes, Runtime, Value};

const HEADER_BYTES: usize = 32;

/// Gives a changed bundle the length and the checksum that its header would have had.
fn forge(bundle: &mut [u8]) {
    let Some((header, contents)) = bundle.split_at_mut_checked(HEADER_BYTES) else { return };
    let (words, rest) = contents.as_chunks();
    let numbers = words.iter().map(|&word| u64::from_le_bytes(word)).chain(rest.iter().map(|&byte| byte.into()));
    let mix = |hash: u64, number: u64| (hash.rotate_left(29) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let checksum = numbers.fold(header[8].into(), mix);
    header[16..24].copy_from_slice(&(contents.len() as u64).to_le_bytes());
    header[24..].copy_from_slice(&checksum.to_le_bytes());
}

/// A game that makes no demands on its arguments.
fn lenient_game() -> Nodes<()> {
    let mut nodes = Nodes::new();
    for role in [Action, Decorator, Composite] {
        let next = move |calls: &mut u8, (): &mut (), call: &mut Call| {
            *calls = calls.wrapping_add(1);
            call.args().count();
            match *calls {
                1 if role != Action => Next::Child(0),
                1 => Next::Wait,
                _ => Next::Success,
            }
        };
        nodes.with_state(ANY_DECLARED, role, next, |_, (), _| ());
    }
    nodes.condition(ANY_DECLARED, |(), call| call.now() % 3.0 < 2.0);
    nodes.service(ANY_DECLARED, |(), _| ());
    nodes.function(ANY_DECLARED, |(), _| true);
    nodes
}

/// Says whether its tree `main` has run.
pub fn forge_and_run(mut bundle: Vec<u8>, main: &str) -> bool {
    forge(&mut bundle);
    let Ok(mut runtime) = Runtime::from_bundle(&bundle, lenient_game()) else { return false };
    runtime.problems();
    for listen in [Listen::Off, Listen::Everything] {
        let Ok(mut agent) = runtime.spawn(main, 1) else { return false };
        agent.listen(listen);
        for tick in 0..30 {
            agent.set_value(["a", "b", "c"][tick % 3], &Value::Bool(tick % 7 < 4)).ok();
            agent.set_value("danger", &Value::Float((tick % 9) as f64 / 9.0)).ok();
            if tick % 11 == 10 {
                runtime.fire(&mut agent, "noise", None).ok();
                agent = runtime.restore(&runtime.save(&agent)).map_or(agent, |restored| restored.agent);
            }
            runtime.update();
            runtime.tick(&mut agent, &mut (), 1.0);
        }
        runtime.inspect(&agent);
        runtime.abort(&mut agent, &mut ());
    }
    true
}

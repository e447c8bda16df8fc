//! Asks for an agent's memory a little before its tick needs it.

use crate::Agent;
use crate::nodes::Op;

/// Far enough for the memory to arrive, and near enough that it is still there.
const AHEAD: usize = 6;

/// Goes through `agents` as `iter_mut` does, and meanwhile fetches the running subtrees of those that come next.
/// It changes no result. In a large crowd that runs in slots or subtrees, it saves a cache miss for each agent.
pub fn prefetched(agents: &mut [Agent]) -> impl Iterator<Item = &mut Agent> {
    let mut agents = agents.iter_mut();
    std::iter::from_fn(move || {
        let coming = agents.as_slice();
        coming.get(2 * AHEAD).and_then(|agent| agent.frame.rest.as_deref()).into_iter().for_each(prefetch);
        if let Some(Agent { frame, .. }) = coming.get(AHEAD).filter(|agent| agent.frame.rest.is_some()) {
            let site = match frame.link.nodes.get(frame.cursor.node() as usize).map(|node| &node.op) {
                Some(Op::Subtree(subtree)) => subtree.site as usize,
                _ => return agents.next(),
            };
            frame.mounts().get(site).into_iter().for_each(prefetch);
        }
        agents.next()
    })
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>().min(192)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[expect(unsafe_code, reason = "it takes a third off the time of the benchmark's crowd in slots")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing, so it is sound at any address.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
        }
    }
}

//! Keeps parallel calls under the services' rate limits.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{ServiceOptions, ServiceTool};

const MINUTE: Duration = Duration::from_mins(1);
/// A call is refused if those ahead of it would take longer than this, or are more than this.
const LONGEST_QUEUE: (Duration, usize) = (Duration::from_mins(2), 256);

/// At most `limit` requests in any `period`.
#[derive(Debug)]
struct Gate {
    limit: usize,
    period: Duration,
    passed: VecDeque<Instant>,
    /// Each waiting call holds a clone.
    queue: Rc<()>,
}

impl Gate {
    fn new(limit: usize, period: Duration) -> Self {
        Self { limit, period, passed: VecDeque::new(), queue: Rc::new(()) }
    }

    fn wait(&self, now: Instant) -> Duration {
        let oldest = self.passed.front().filter(|_| self.passed.len() == self.limit);
        oldest.map_or(Duration::ZERO, |oldest| (*oldest + self.period).saturating_duration_since(now))
    }

    fn is_full(&self) -> bool {
        let waiting = Rc::strong_count(&self.queue) - 1;
        let rounds = u32::try_from(waiting / self.limit).unwrap_or(u32::MAX);
        waiting >= LONGEST_QUEUE.1 || self.period * rounds >= LONGEST_QUEUE.0
    }
}

/// A place among the waiting calls, given up when dropped.
pub type Ticket = Vec<Rc<()>>;

#[derive(Debug)]
pub struct Pacer([Gate; 5]);

impl Pacer {
    /// Even gaps, a little wider than the limits need, since requests do not arrive as evenly as they leave.
    pub fn new(options: &ServiceOptions) -> Self {
        let searches = options.number("zhihuSearchPerMinute");
        Self([
            // DeepSeek allows 100 searches and 25 fetches a second.
            Gate::new(1, Duration::from_micros(12_500)),
            Gate::new(1, Duration::from_millis(50)),
            // Zhihu publishes no burst limit, and about one call a second is safe. A higher rate is the user's word
            // that their account allows it.
            Gate::new(1, Duration::from_secs(66) / searches.max(60)),
            Gate::new(searches as usize, MINUTE),
            Gate::new(options.size("zhihuZhidaPerMinute"), MINUTE),
        ])
    }

    fn gates(tool: ServiceTool) -> &'static [usize] {
        match tool {
            ServiceTool::Search | ServiceTool::Provider => &[0],
            ServiceTool::Fetch => &[1],
            ServiceTool::ZhihuSearch | ServiceTool::GlobalSearch => &[2, 3],
            ServiceTool::Zhida => &[2, 4],
        }
    }

    /// `None` when too many calls are waiting already.
    pub fn join(&self, tool: ServiceTool) -> Option<Ticket> {
        let gates = Self::gates(tool).iter().map(|index| &self.0[*index]);
        gates.map(|gate| (!gate.is_full()).then(|| Rc::clone(&gate.queue))).collect()
    }

    /// Counts a request that leaves now, or says how long to wait before asking again. Nothing is reserved, so a
    /// cancelled call delays no other, and late timers cannot bunch requests.
    pub fn pass(&mut self, tool: ServiceTool, now: Instant) -> Result<(), Duration> {
        let wait = Self::gates(tool).iter().map(|index| self.0[*index].wait(now)).max().unwrap_or_default();
        if !wait.is_zero() {
            return Err(wait);
        }
        for index in Self::gates(tool) {
            let gate = &mut self.0[*index];
            if gate.passed.len() == gate.limit {
                gate.passed.pop_front();
            }
            gate.passed.push_back(now);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;
    use crate::web::HostName;

    fn pacer() -> Pacer {
        Pacer::new(&ServiceOptions::read(HostName::Dsh, &Value::Null))
    }

    #[test]
    fn a_full_queue_refuses_until_a_call_leaves() {
        let pacer = pacer();
        let mut tickets: Vec<_> = std::iter::from_fn(|| pacer.join(ServiceTool::Zhida)).collect();
        assert_eq!(tickets.len(), 20);
        assert!(pacer.join(ServiceTool::ZhihuSearch).is_some());
        tickets.pop();
        assert!(pacer.join(ServiceTool::Zhida).is_some());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]

        #[test]
        fn no_window_holds_more_than_the_limit(
            (tool, limit, seconds) in prop::sample::select(vec![
                (ServiceTool::Search, 100, 1), (ServiceTool::Fetch, 25, 1), (ServiceTool::GlobalSearch, 1, 1), (ServiceTool::Zhida, 10, 60),
            ]),
            pauses in prop::collection::vec(0_u64..9, 150),
        ) {
            let (mut pacer, mut now, mut sent) = (pacer(), Instant::now(), Vec::new());
            for pause in pauses {
                now += Duration::from_millis(pause);
                if let Err(wait) = pacer.pass(tool, now) {
                    now += wait;
                    prop_assert_eq!(pacer.pass(tool, now), Ok(()));
                }
                sent.push(now);
            }
            prop_assert!(sent.windows(limit + 1).all(|run| run[limit] - run[0] >= Duration::from_secs(seconds)));
        }
    }
}

//! Recent replies to searches, so that a repeat costs nothing.

use std::time::{Duration, Instant};

use lru::LruCache;

const MOST_BYTES: usize = 16 << 20;

pub struct Cache {
    replies: LruCache<String, (Instant, Vec<u8>)>,
    bytes: usize,
    lifetime: Duration,
    most_entries: usize,
}

impl Cache {
    pub fn new(lifetime: Duration, most_entries: usize) -> Self {
        Self { replies: LruCache::unbounded(), bytes: 0, lifetime, most_entries }
    }

    pub fn get(&mut self, request: &str, now: Instant) -> Option<&[u8]> {
        let (stored, reply) = self.replies.get(request)?;
        (now < *stored + self.lifetime).then_some(reply)
    }

    pub fn put(&mut self, request: String, reply: Vec<u8>, now: Instant) {
        if self.lifetime.is_zero() {
            return;
        }
        self.bytes += request.len() + reply.len();
        let mut dropped = self.replies.push(request, (now, reply));
        loop {
            self.bytes -= dropped.map_or(0, |(request, (_, reply))| request.len() + reply.len());
            if self.bytes <= MOST_BYTES && self.replies.len() <= self.most_entries {
                return;
            }
            dropped = self.replies.pop_lru();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_leave_by_age_count_and_size() {
        let (second, now) = (Duration::from_secs(1), Instant::now());
        let mut cache = Cache::new(second, 2);
        for request in ["a", "b", "b", "c"] {
            cache.put(request.into(), vec![0], now);
        }
        assert_eq!(["a", "b", "c"].map(|request| cache.get(request, now).is_some()), [false, true, true]);
        assert_eq!(cache.get("c", now + second), None);
        cache.put("d".into(), vec![0; MOST_BYTES - 1], now);
        assert_eq!((cache.replies.len(), cache.bytes), (1, MOST_BYTES));
    }
}

//! A channel from a test's one thread to itself.

use crate::collections::VecDeque;
use crate::sync::{Arc, Mutex, Weak};

#[derive(Debug, PartialEq, Eq)]
pub struct RecvError;

#[derive(PartialEq, Eq)]
pub struct SendError<T>(pub T);

impl<T> core::fmt::Debug for SendError<T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("SendError")
    }
}

pub struct Sender<T>(Weak<Mutex<VecDeque<T>>>);

pub struct Receiver<T>(Arc<Mutex<VecDeque<T>>>);

pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let queue = Arc::default();
    (Sender(Arc::downgrade(&queue)), Receiver(queue))
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Sender<T> {
    pub fn send(&self, value: T) -> Result<(), SendError<T>> {
        let Some(queue) = self.0.upgrade() else { return Err(SendError(value)) };
        queue.lock().unwrap().push_back(value);
        Ok(())
    }
}

impl<T> Receiver<T> {
    pub fn recv(&self) -> Result<T, RecvError> {
        let value = self.0.lock().unwrap().pop_front();
        if value.is_none() && Arc::weak_count(&self.0) != 0 {
            crate::thread::unsupported("`recv` would wait for ever: no other thread can send");
        }
        value.ok_or(RecvError)
    }
}

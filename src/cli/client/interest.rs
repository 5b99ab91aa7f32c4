//! Whether anyone still waits for a job's answer.

use tokio::sync::watch;

/// Held by whoever waits. Dropping it cancels the job.
pub(in crate::cli) struct Interest(watch::Sender<()>);

/// The job's side of an [`Interest`]. The default is one that never ends.
#[derive(Clone, Default)]
pub(in crate::cli) struct Watcher(Option<watch::Receiver<()>>);

impl Interest {
    pub fn new() -> Self {
        Self(watch::Sender::new(()))
    }

    pub(super) fn watcher(&self) -> Watcher {
        Watcher(Some(self.0.subscribe()))
    }
}

impl Watcher {
    pub fn has_left(&self) -> bool {
        self.0.as_ref().is_some_and(|receiver| receiver.has_changed().is_err())
    }

    /// Ends once nobody waits.
    pub(super) async fn left(self) {
        match self.0 {
            // Nothing is ever sent, so this ends only with the sender.
            Some(mut receiver) => _ = receiver.changed().await,
            None => std::future::pending().await,
        }
    }
}

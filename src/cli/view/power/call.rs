//! One call for power, and the notices that it brought.

use crate::power::NoticeReason;
use crate::proto::{ComputePowerRequest, ComputePowerResponse, Notice};

/// A request with its reply.
pub(in crate::cli) struct Call {
    pub request: ComputePowerRequest,
    pub reply: ComputePowerResponse,
}

impl Call {
    pub fn notice(&self, reason: NoticeReason) -> Option<&Notice> {
        self.reply.notices.iter().find(|notice| notice.reason == reason.as_str())
    }
}

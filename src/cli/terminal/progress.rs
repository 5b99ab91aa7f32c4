//! A spinner for slow calls and a bar for long files. Both show only on a terminal.

use std::any::Any;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

const TICK: Duration = Duration::from_millis(100);

/// A smaller file is read before a bar could be seen.
const LONG_FILE_BYTES: u64 = 4 << 20;

static DISPLAY: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Clears the display while something else is written.
pub(super) fn suspended(write: impl FnOnce()) {
    DISPLAY.suspend(write);
}

fn show(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    DISPLAY.add(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

/// Turns until it is dropped.
pub(super) fn spinner(waited: Duration) -> Box<dyn Any> {
    let spinner = ProgressBar::new_spinner().with_elapsed(waited);
    let spinner = show(spinner, "{spinner} waiting for the answer, {elapsed}");
    spinner.enable_steady_tick(TICK);
    Box::new(spinner)
}

/// Counts the bytes read of a file of this size, or of a pipe.
pub(super) fn bar(size: Option<u64>) -> ProgressBar {
    match size {
        Some(..LONG_FILE_BYTES) => ProgressBar::hidden(),
        Some(size) => {
            show(ProgressBar::new(size), "{wide_bar} {bytes} of {total_bytes}, {eta} left")
        }
        None => show(ProgressBar::no_length(), "{spinner} {bytes} read, {elapsed}"),
    }
}

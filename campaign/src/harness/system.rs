//! The process-level calls that running under libFuzzer needs.

#![expect(unsafe_code, reason = "the boundary with libFuzzer and libc")]

use std::sync::{Mutex, Once};

static EXIT_LINE: Mutex<String> = Mutex::new(String::new());

/// Ignores SIGPIPE, as Rust's `main` would. Otherwise a write to a dead worker ends a fuzz target silently.
pub(super) fn ignore_broken_pipes() {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// Exits without running the exit handlers, since libFuzzer's handler takes an exit for a crash.
pub(super) fn exit_without_handlers(status: i32) -> ! {
    // SAFETY: `_exit` has no precondition, and each scratch folder has a process that cleans it up.
    unsafe { libc::_exit(status) }
}

/// Stops libFuzzer's timer for a wait that is no part of an input's time, and then starts it afresh.
pub(super) fn without_alarm<T>(wait: impl FnOnce() -> T) -> T {
    let zero = libc::timeval { tv_sec: 0, tv_usec: 0 };
    let off = libc::itimerval { it_interval: zero, it_value: zero };
    let mut timer = off;
    // SAFETY: both pointers are to live values.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &off, &mut timer) };
    let result = wait();
    timer.it_value = timer.it_interval;
    // SAFETY: the first pointer is to a live value, and the second may be null.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) };
    result
}

/// Sets the line to print when libFuzzer ends the run, which it does by calling `exit`.
pub(super) fn print_at_exit(line: String) {
    extern "C" fn say() {
        if let Ok(line) = EXIT_LINE.try_lock() {
            eprintln!("{line}");
        }
    }
    static REGISTER: Once = Once::new();
    // SAFETY: `say` lives as long as the process and does not unwind.
    REGISTER.call_once(|| _ = unsafe { libc::atexit(say) });
    if let Ok(mut exit_line) = EXIT_LINE.lock() {
        *exit_line = line;
    }
}

/// What libFuzzer expects of a sanitizer, and would warn of at each start. `scripts/rustc-wrapper` sets the condition.
#[cfg(without_sanitizer)]
mod sanitizer {
    use std::sync::atomic::{AtomicBool, Ordering};

    /// Whether this thread is the first to report a crash.
    #[unsafe(no_mangle)]
    extern "C" fn __sanitizer_acquire_crash_state() -> bool {
        static IS_TAKEN: AtomicBool = AtomicBool::new(false);
        !IS_TAKEN.swap(true, Ordering::SeqCst)
    }

    /// A finding's stack says nothing of the checker, and Rust prints that of any other panic itself.
    #[unsafe(no_mangle)]
    extern "C" fn __sanitizer_print_stack_trace() {}

    /// Without a sanitizer, no death is reported but by the signals that libFuzzer catches.
    #[unsafe(no_mangle)]
    extern "C" fn __sanitizer_set_death_callback(_: extern "C" fn()) {}
}

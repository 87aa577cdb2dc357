//! Whether a job fits in memory.
//!
//! A failed allocation in Rust ends the process, and under a scheduler's or a container's cap Linux
//! grants the memory and kills the process when it is used. So a job asks before it allocates.

use std::fs::read_to_string;
use std::path::Path;

use crate::{Error, Result};

/// Asking takes about 0.1 ms, which is not worth it for less than this.
const SMALL_BYTES: f64 = 32e6;

/// Fails unless `bytes` more can be had. `what` is the subject of the message, and `advice` its
/// last sentence.
pub fn require(bytes: f64, what: &str, advice: &str) -> Result<()> {
    if bytes < SMALL_BYTES {
        return Ok(());
    }
    let shortage = match available() {
        Some(free) if free < bytes => format!("only {} is free", in_units(free)),
        None if !can_reserve(bytes) => "the system will not give that much".to_owned(),
        _ => return Ok(()),
    };
    let need = in_units(bytes);
    Err(Error::new("memory", format!("{what} needs {need} of memory, but {shortage}. {advice}")))
}

fn in_units(bytes: f64) -> String {
    match bytes {
        ..1e9 => format!("{:.0} MB", bytes / 1e6),
        ..1e12 => format!("{:.1} GB", bytes / 1e9),
        _ => format!("{:.1} TB", bytes / 1e12),
    }
}

fn can_reserve(bytes: f64) -> bool {
    std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes as usize).is_ok()
}

/// The least room that the machine, `ulimit` and the control groups leave. Only Linux tells.
fn available() -> Option<f64> {
    let machine = read_to_string("/proc/meminfo").ok()?;
    let free = 1024.0 * (field(&machine, "MemAvailable:")? + field(&machine, "SwapFree:")?);
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let caps = [room_in_ulimit(), room_in_groups(Path::new("/sys/fs/cgroup"), &groups)];
    Some(caps.into_iter().flatten().fold(free, f64::min).max(0.0))
}

/// The number that follows `name` at the start of a line.
fn field(text: &str, name: &str) -> Option<f64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    rest.split_whitespace().next()?.parse().ok()
}

fn room_in_ulimit() -> Option<f64> {
    let limits = read_to_string("/proc/self/limits").ok()?;
    let room = |limit, used| {
        let limit = field(&limits, limit)?;
        Some(limit - 1024.0 * field(&read_to_string("/proc/self/status").ok()?, used)?)
    };
    let rooms = [room("Max address space", "VmSize:"), room("Max data size", "VmData:")];
    rooms.into_iter().flatten().reduce(f64::min)
}

/// `groups` lists the process's control groups, of version 1 or 2. Every ancestor's cap binds.
fn room_in_groups(root: &Path, groups: &str) -> Option<f64> {
    let room = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (limit, usage, prefix) = match controllers {
            "" => ("memory.max", "memory.current", ""),
            "memory" => ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
            _ => return None,
        };
        let room_in = |group: &Path| {
            let read = |file| read_to_string(root.join(controllers).join(group).join(file)).ok();
            let room = field(&read(limit)?, "")? - field(&read(usage)?, "")?;
            // Cached files count as used, but give way.
            let counts = read("memory.stat")?;
            let cached = |kind| field(&counts, &format!("{prefix}{kind}_file "));
            Some(room + cached("active")? + cached("inactive")?)
        };
        Path::new(group).ancestors().filter_map(room_in).reduce(f64::min)
    };
    groups.lines().filter_map(room).reduce(f64::min)
}

#[cfg(test)]
mod tests {
    use std::fs::{create_dir_all, remove_dir_all, write};

    use super::*;

    #[test]
    fn the_tightest_group_binds_and_cached_files_count_as_free() {
        let root = std::env::temp_dir().join(format!("epiprism-groups-{}", std::process::id()));
        let files = [
            ("job/memory.max", "1000"),
            ("job/memory.current", "900"),
            ("job/memory.stat", "anon 870\ninactive_file 20\nactive_file 10\n"),
            ("job/step/memory.max", "max"),
            ("memory/old/memory.limit_in_bytes", "500"),
            ("memory/old/memory.usage_in_bytes", "450"),
            ("memory/old/memory.stat", "total_inactive_file 2\ntotal_active_file 1\n"),
        ];
        for (file, text) in files {
            create_dir_all(root.join(file).parent().unwrap()).unwrap();
            write(root.join(file), text).unwrap();
        }
        assert_eq!(room_in_groups(&root, "0::/job/step\n"), Some(130.0));
        assert_eq!(room_in_groups(&root, "3:cpu:/job\n4:memory:/old\n0::/\n"), Some(53.0));
        assert_eq!(room_in_groups(&root, "0::/\n"), None);
        remove_dir_all(root).unwrap();
    }

    #[test]
    fn only_what_cannot_be_had_is_refused() {
        assert_eq!(require(4e7, "A job", "Ask for less."), Ok(()));
        let refusal = require(1e18, "A job", "Ask for less.").unwrap_err();
        assert!(refusal.message.starts_with("A job needs 1000000.0 TB of memory, but "));
        assert!(can_reserve(4e7) && !can_reserve(1e18));
    }
}

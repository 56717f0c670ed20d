use tempfile::TempDir;

use super::*;

fn cache_of(limit_bytes: u64) -> (TempDir, DiskCache) {
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache { folder: folder.path().join("cache"), limit_bytes };
    (folder, cache)
}

fn key(number: usize) -> CacheKey {
    CacheKey::new(&[&number.to_string()])
}

fn age(path: &Path, by: Duration) {
    File::options().write(true).open(path).unwrap().set_modified(SystemTime::now() - by).unwrap();
}

#[test]
fn a_key_depends_on_where_its_parts_divide() {
    assert_eq!(CacheKey::new(&["ab", "c"]), CacheKey::new(&["ab", "c"]));
    assert_ne!(CacheKey::new(&["ab", "c"]), CacheKey::new(&["a", "bc"]));
}

#[test]
fn any_damage_is_a_miss_that_the_next_store_mends() {
    let (_folder, cache) = cache_of(1 << 20);
    assert_eq!(cache.load(&key(0)), None);
    cache.store(&key(0), b"code");
    cache.store(&key(1), b"other");
    let whole = fs::read(cache.entry(&key(0))).unwrap();
    let mut damaged = vec![fs::read(cache.entry(&key(1))).unwrap(), [&whole[..], b"!"].concat()];
    for index in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[index] ^= 1;
        damaged.extend([flipped, whole[..index].to_vec()]);
    }
    for entry in damaged {
        fs::write(cache.entry(&key(0)), entry).unwrap();
        assert_eq!(cache.load(&key(0)), None);
        cache.store(&key(0), b"code");
        assert_eq!(cache.load(&key(0)).unwrap(), b"code");
    }
}

#[test]
fn the_cache_stays_within_its_limit() {
    let (_folder, cache) = cache_of(64 << 10);
    (0..500).for_each(|number| cache.store(&key(number), &[0; 992]));
    cache.store(&key(500), &[0; 64 << 10]);
    let kept = (0..=500).filter_map(|number| cache.entry(&key(number)).metadata().ok());
    assert_eq!(kept.map(|entry| entry.len()).sum::<u64>(), 64 << 10);
}

#[test]
fn trimming_takes_the_least_recently_used_and_the_abandoned_but_no_other_files() {
    let (_folder, cache) = cache_of(SHARDS * 2048);
    let shard = cache.shard(&key(0));
    let keys: Vec<_> = (0..).map(key).filter(|key| cache.shard(key) == shard).take(3).collect();
    for (key, seconds) in keys.iter().zip([200, 100]) {
        cache.store(key, &[0; 992]);
        age(&cache.entry(key), Duration::from_secs(seconds));
    }
    let others =
        ["notes.txt", "dead.unfinished-kernel", "busy.unfinished-kernel"].map(|name| shard.join(name));
    others.iter().for_each(|file| fs::write(file, [0; 4096]).unwrap());
    others[..2].iter().for_each(|file| age(file, 2 * ABANDONED_AFTER));

    cache.load(&keys[0]).unwrap();
    cache.store(&keys[2], &[0; 992]);
    assert_eq!(keys.iter().map(|key| cache.load(key).is_some()).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(others.map(|file| file.exists()), [true, false, true]);
}

#[test]
fn a_reader_never_misses_while_writers_replace_the_entry() {
    let (_folder, cache) = cache_of(1 << 30);
    cache.store(&key(0), &[0; 10_000]);
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let cache = &cache;
            scope.spawn(move || {
                for _ in 0..50 {
                    cache.store(&key(0), &[writer; 10_000]);
                    let code = cache.load(&key(0)).unwrap();
                    assert_eq!(code, [code[0]; 10_000]);
                }
            });
        }
    });
}

#[test]
#[cfg(unix)]
fn only_its_user_can_read_the_cache() {
    use std::os::unix::fs::PermissionsExt;

    let (_folder, cache) = cache_of(1 << 20);
    cache.store(&key(0), b"code");
    for path in [cache.folder.clone(), cache.entry(&key(0))] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

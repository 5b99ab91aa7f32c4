//! What the client writes: charts and reports that replace a file whole, and CSV headers.

use std::fs;
use std::path::Path;

use crate::support::{Run, client_command, reckon};

const TABLE: &str = "name,votes,=1+1\nA,5,x\nB,4,y\nC,3,z\n";

fn power(flags: &str, folder: &Path) -> Run {
    Run::of(client_command(&format!("power --quota 7 {flags}")).current_dir(folder), TABLE)
}

#[test]
fn a_header_is_no_formula() {
    let out = reckon("rank --each --column votes --keep 3 --format csv", TABLE).answer();
    assert!(out.lines().next().unwrap().split(',').any(|header| header == "'=1+1"), "{out}");
}

#[test]
fn every_file_that_cannot_be_written_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let run = power("--chart absent/a.svg --report absent/b.html", folder.path());
    assert_eq!(run.status, 1, "{run:?}");
    for pattern in ["cannot-write, a.svg", "cannot-write, b.html"] {
        assert!(run.says(crate::messages::Level::Error, pattern), "{run:?}");
    }
}

#[test]
fn a_file_is_replaced_and_never_truncated() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("a.html"), "old").unwrap();
    fs::hard_link(path("a.html"), path("before")).unwrap();
    power("--report a.html", folder.path()).answer();
    assert!(fs::read_to_string(path("a.html")).unwrap().contains("</html>"));
    assert_eq!(fs::read_to_string(path("before")).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    fs::write(path("ordinary"), "").unwrap();
    fs::write(path("old.html"), "old").unwrap();
    fs::set_permissions(path("old.html"), fs::Permissions::from_mode(0o660)).unwrap();
    symlink("old.html", path("a.html")).unwrap();
    symlink("new.svg", path("a.svg")).unwrap();

    power("--chart a.svg --report a.html", folder.path()).answer();
    assert!(path("a.html").is_symlink() && path("a.svg").is_symlink());
    assert!(fs::read_to_string(path("old.html")).unwrap().contains("</html>"));
    assert_eq!((mode("old.html"), mode("new.svg")), (0o660, mode("ordinary")));
}

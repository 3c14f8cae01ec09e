import os

import pytest

from xccg.formats import drafts
from xccg.workspace import storage


@pytest.mark.parametrize("replacing", [drafts.replacing, storage.replacing])
def test_a_draft_is_private_and_then_takes_the_old_mode_but_not_the_old_time(tmp_path, replacing):
    (path := tmp_path / "file").touch()
    path.chmod(0o640)
    os.utime(path, (0, 0))
    with replacing(path) as draft:
        draft.write_text("new")
        assert draft.stat().st_mode & 0o777 == 0o600
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)
    assert path.stat().st_mtime > 0
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to any group")
@pytest.mark.parametrize("is_allowed", [True, False])
def test_a_groups_rights_never_pass_to_another_group(tmp_path, monkeypatch, is_allowed):
    def refuse(*arguments):
        raise PermissionError

    (path := tmp_path / "file").touch(0o640)
    os.chown(path, 1234, 5678)
    if not is_allowed:
        monkeypatch.setattr(os, "chown", refuse)
    with drafts.replacing(path):
        pass
    found = path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777
    assert found == ((1234, 5678, 0o640) if is_allowed else (0, os.getegid(), 0o600))

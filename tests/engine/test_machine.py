"""What a container leaves free. The files are laid out as Linux 6.1 has them."""

import pytest

from structsim.engine import machine

VERSION_2 = {
    "own": "0::/job/step",
    "job/step/memory.max": "max",
    "job/memory.max": "6000",
    "job/memory.current": "5900",
    "job/memory.stat": "anon 900\nshmem 100\nactive_file 900\ninactive_file 3900\n"
    "slab_reclaimable 100",
}
VERSION_1 = {
    "own": "4:memory:/job/step\n0::/",
    "memory/job/step/memory.limit_in_bytes": "9223372036854771712",
    "memory/job/memory.limit_in_bytes": "6000",
    "memory/job/memory.usage_in_bytes": "5900",
    "memory/job/memory.stat": "active_file 0\ninactive_file 0\ntotal_active_file 900\n"
    "total_inactive_file 4000",
}


@pytest.mark.parametrize("files", [VERSION_2, VERSION_1], ids=["version 2", "version 1"])
def test_other_processes_count_as_used_and_cached_files_do_not(files, monkeypatch, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
    assert machine.available_memory() == 5000

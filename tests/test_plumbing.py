import pytest

from gritner.errors import InputError
from gritner.parallel import batched, ordered_map
from gritner.storage import replacing


def failing_after(count):
    yield from range(count)
    raise InputError("file", "broken")


@pytest.mark.parametrize("workers", [1, 3])
def test_results_before_a_bad_input_still_come_in_order(workers):
    results = []
    with pytest.raises(InputError):
        for batch in ordered_map(sum, batched(failing_after(21), 2, lambda _: 1), workers):
            results.append(batch)
    assert results == [*range(1, 40, 4), 20]


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(write, tmp_path):
    path = write("out.txt", "earlier")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]

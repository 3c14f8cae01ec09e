"""The outputs without ids that need a real model. `test_parse_streams.py` has the others."""

TEXT = "\nOwls hunt.\n\u200b\nMice hide.\n"


def test_supertags_have_a_block_for_each_line(command):
    status, output, _ = command("tag", "--input=lines", stdin=TEXT)
    words = [line.partition("\t")[0] for line in output.splitlines()]
    assert (status, words) == (0, ["", "Owls", "hunt", ".", "", "", "Mice", "hide", ".", ""])


def test_penn_trees_line_up_with_the_input(command):
    status, output, _ = command("parse", "--model=cvg", "--input=lines", stdin=TEXT)
    assert (status, [line[:4] for line in output.splitlines()]) == (0, ["", "(TOP", "", "(TOP"])

import json

MASK = "5555555555555555"


def test_names_the_stack_of_a_hidden_block(tool, compiled):
    result = tool("check", "--", compiled("masked_pointers.c"), MASK)
    assert result.returncode == 23
    assert "NOT SAFE" in result.stderr and "#0 hold_blocks" in result.stderr


def test_passes_plain_pointers_and_counts_the_evidence(tool, compiled):
    result = tool("check", "--json", "--", compiled("masked_pointers.c"), "0")
    verdict = json.loads(result.stdout)
    assert (result.returncode, verdict["hides_pointers"], verdict["evidence"]) == (0, False, "good")
    assert verdict["tested_blocks"] >= 2000


def test_admits_to_having_no_evidence(tool):
    result = tool("check", "--", "true")
    assert result.returncode == 0 and "evidence: none" in result.stderr


def test_a_killed_program_does_not_pass(tool, compiled):
    assert tool("check", "--", compiled("service.c"), "kill").returncode == 128 + 9

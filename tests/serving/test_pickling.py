import pickle
import subprocess
import sys

import pytest

import gritner

TEXT = "Peter Johnson left the Beagle in Lisbon ."
IN_ANOTHER_PROCESS = f"""
import pickle, sys
print([(one.text, one.label) for one in pickle.loads(sys.stdin.buffer.read())({TEXT!r}).entities])
"""


def test_a_tagger_travels_as_its_settings_and_is_loaded_once(tiny_model, write, tmp_path, monkeypatch):
    write("ships.txt", "Beagle\n")
    monkeypatch.chdir(tmp_path)
    tagger = gritner.load(tiny_model, names="SHIP=ships.txt", keep=iter(["Beagle"]))
    monkeypatch.chdir(tiny_model)
    pickled, expected = pickle.dumps(tagger), [(one.text, one.label) for one in tagger(TEXT).entities]
    assert ("Beagle", "SHIP") in expected
    assert len(pickled) < 2000
    elsewhere = subprocess.run([sys.executable, "-c", IN_ANOTHER_PROCESS], input=pickled, capture_output=True)
    assert elsewhere.stdout.decode().strip() == str(expected)
    assert pickle.loads(pickled) is pickle.loads(pickled)
    assert pickle.loads(pickle.dumps(pickle.loads(pickled)))(TEXT) == tagger(TEXT)


def test_a_tagger_with_a_step_of_its_users_is_not_pickled_without_it(tiny_model):
    tagger = gritner.load(tiny_model)
    tagger.steps.append(print)
    with pytest.raises(gritner.GritnerError, match="changed after loading"):
        pickle.dumps(tagger)

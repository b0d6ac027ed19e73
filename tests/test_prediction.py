import csv
import json
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from samples import write_tu

import dglsize
from dglsize import InputError, prediction
from dglsize.cli import main
from dglsize.data import catalog
from dglsize.studies.ensemble import Ensemble

pytestmark = pytest.mark.filterwarnings("ignore:MUTAG", "ignore:.*repeat a training")
FORMATS = Path(__file__).parent / "formats"
SHORT = {"seeds": 2, "epochs": 3, "jobs": 1}


@pytest.fixture
def compounds(tmp_path):
    pd.read_csv(catalog._BUNDLE / "BACE.csv")[::6].to_csv(tmp_path / "compounds.csv", index=False)
    return tmp_path / "compounds.csv"


@pytest.fixture
def model(tmp_path, compounds):
    dglsize.train(compounds, strategy="sia", save=tmp_path / "model.npz", **SHORT)
    return tmp_path / "model.npz"


def predicted_in_training(home):
    records = [json.loads(path.read_text()) for path in (home / "runs").iterdir()]
    probabilities = [record["tests"]["large_test"]["probabilities"] for record in records]
    return records[0]["split"]["large_test"], np.mean(probabilities, axis=0)


def test_a_new_process_predicts_what_training_predicted(model, compounds, home, tmp_path):
    command = ["-m", "dglsize", "predict", model, compounds, "--out", tmp_path / "out.csv"]
    subprocess.run([sys.executable, *command], check=True, stdin=subprocess.DEVNULL)
    graphs, expected = predicted_in_training(home)
    result = pd.read_csv(tmp_path / "out.csv").iloc[graphs]
    np.testing.assert_allclose(result["probability"], expected[:, 1], atol=1e-6)
    assert result["prediction"].tolist() == expected.argmax(axis=1).tolist()
    assert result["status"].str.startswith("outside the training sizes").all()


@pytest.mark.parametrize(
    ("backbone", "strategy"),
    [
        ("mlp", "lc"),
        ("gin", "sia_subgraph"),
        ("gat", "lc_entire_hop"),
        ("fagcn", "sagpool"),
        ("gnnml3", "none"),
    ],
)
def test_every_kind_of_model_comes_back(mutag, tmp_path, home, backbone, strategy):
    options = {"backbone": backbone, "strategy": strategy, "hops": 2, "sagpool_threshold": 0.03}
    dglsize.train(mutag, **options, **SHORT)  # stored runs have no weights, and must not be used
    dglsize.train(mutag, save=tmp_path / "model", **options, **SHORT)
    graphs, expected = predicted_in_training(home)
    result = dglsize.predict(tmp_path / "model", "MUTAG")
    np.testing.assert_allclose(result["probability"][graphs], expected[:, 1], atol=1e-6)
    assert set(result["prediction"]) <= {"-1", "1"}


def test_every_row_stays_in_order_with_its_columns(model, tmp_path, monkeypatch):
    monkeypatch.setattr(prediction, "_ROWS_AT_ONCE", 2)
    drug = "CC(C)Cc1ccc(cc1)C(C)C(=O)Nc1ccccc1CCO"
    rows = [["=1+1", drug, "007"], ["b", "C(", "-1.5"], ["c", "", ""], ["d", "[Na+].[Cl-]", "x;y"]]
    with (tmp_path / "new.csv").open("w") as file:
        csv.writer(file, delimiter=";").writerows([["id", "SMILES", "status"], *rows])
    assert (
        main(["predict", str(model), str(tmp_path / "new.csv"), "--out", str(tmp_path / "o.csv")])
        == 0
    )
    header, *result = csv.reader((tmp_path / "o.csv").read_text().splitlines())
    assert header == ["id", "SMILES", "input_status", "prediction", "probability", "status"]
    assert [row[:3] for row in result] == [["'=1+1", drug, "007"], *rows[1:]]
    assert [row[5].partition(":")[0] for row in result] == [
        "ok",
        "rejected",
        "rejected",
        "outside the training sizes",
    ]
    assert [bool(row[3] and 0 < float(row[4]) < 1) for row in result] == [True, False, False, True]


def test_one_molecule_has_one_prediction_however_it_is_written(model, tmp_path):
    molecule = Chem.MolFromSmiles("C[C@H](N)C(=O)N[C@@H](Cc1ccccc1)C(=O)O")
    spellings = list(Chem.MolToRandomSmilesVect(molecule, 8, randomSeed=1))
    (tmp_path / "list.smi").write_text("\n".join(spellings))
    (tmp_path / "one.sdf").write_text(Chem.MolToMolBlock(Chem.AddHs(molecule)) + "$$$$\n")
    frame = pd.DataFrame({"smiles": spellings}, index=range(10, 18))
    results = [
        dglsize.predict(model, data)
        for data in (frame, tmp_path / "list.smi", tmp_path / "one.sdf")
    ]
    probabilities = pd.concat([result["probability"] for result in results])
    assert probabilities.tolist() == pytest.approx([probabilities.iloc[0]] * 17, abs=1e-6)
    assert results[0].index.equals(frame.index)


def test_an_unseen_element_falls_back(model):
    with pytest.warns(UserWarning, match="2 rows have an element"):
        result = dglsize.predict(model, pd.DataFrame({"smiles": ["CC[Se]CC", "CC[Te]CC", "CCOCC"]}))
    first, second, known = result["probability"]
    assert first == pytest.approx(second) != known


def test_node_labels_keep_their_meaning_in_a_file_with_fewer_or_new_ones(mutag, tmp_path):
    dglsize.train(mutag, save=tmp_path / "model", **SHORT)
    featurizer = Ensemble.load(tmp_path / "model").featurizer
    folder = write_tu(tmp_path / "new", node_labels="2\n2\n5\n5\n5\n99\n")
    graph, new = featurizer(dglsize.load(folder))
    rarest = mutag.graph.ndata["feat"].sum(0).argmin()
    assert graph.ndata["feat"].argmax(1).tolist() == [2, 2, 5, 5, 5, rarest]
    assert new.tolist() == [False, True]

    (folder / "TOY_graph_labels.txt").unlink()
    with pytest.warns(UserWarning, match="never saw"):
        assert (
            dglsize.predict(tmp_path / "model", folder)["probability"].notna().tolist()
            == [True] * 2
        )


def test_more_classes_get_a_column_each_and_all_data_widens_the_sizes(tmp_path):
    kinds = {"ring": nx.cycle_graph, "star": nx.star_graph, "wheel": nx.wheel_graph}
    pairs = [(make(n), name) for name, make in kinds.items() for n in range(5, 45)]
    dglsize.train(
        pairs, backbone="gin", seeds=2, epochs=40, jobs=1, save=tmp_path / "m", all_data=True
    )
    result = dglsize.predict(tmp_path / "m", [graph for graph, _ in pairs])
    each = result[["probability_ring", "probability_star", "probability_wheel"]]
    np.testing.assert_allclose(each.sum(axis=1), 1)
    assert result["probability"].equals(each.max(axis=1))
    assert np.mean(result["prediction"] == [name for _, name in pairs]) > 0.9
    assert set(result["status"]) == {"ok"}


def test_inputs_are_never_overwritten(model, compounds, tmp_path, capsys):
    (tmp_path / "link.csv").symlink_to(compounds)
    before = compounds.read_bytes(), model.read_bytes()
    for target in (compounds, tmp_path / "link.csv", model):
        assert main(["predict", str(model), str(compounds), "--out", str(target)]) == 1
    assert main(["train", str(compounds), "--save", str(compounds)]) == 1
    assert capsys.readouterr().err.count("will not be overwritten") == 4
    assert (compounds.read_bytes(), model.read_bytes()) == before


class Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


def test_foreign_files_are_refused_and_never_unpickled(model, compounds, tmp_path):
    arrays = dict(np.load(model))
    later = json.dumps(json.loads(arrays["header"].item()) | {"version": 2})
    np.savez(tmp_path / "later.npz", **arrays | {"header": later})
    np.savez(tmp_path / "pickle.npz", header=np.array([Trap()]))
    (tmp_path / "cut.npz").write_bytes(model.read_bytes()[:5000])
    for name, message in {
        "later.npz": "version 2",
        "pickle.npz": "not a model",
        "cut.npz": "damaged",
    }.items():
        with pytest.raises(InputError, match=message):
            dglsize.predict(tmp_path / name, compounds)
    with pytest.raises(InputError, match="The model takes OGB atom features"):
        dglsize.predict(model, "MUTAG")


@pytest.mark.parametrize("name", ["model_1", "model_1_robust"])
def test_a_model_of_format_1_still_predicts_the_same(name):
    expected = pd.read_csv(FORMATS / f"{name}_predictions.csv")
    result = dglsize.predict(FORMATS / f"{name}.npz", expected[["smiles"]])
    np.testing.assert_allclose(result["probability"], expected["probability"], atol=1e-5)
    assert result["status"].tolist() == expected["status"].tolist()

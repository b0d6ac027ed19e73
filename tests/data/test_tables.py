import gzip

import openpyxl
import pandas as pd
import pytest
from rdkit import Chem

from dglsize import InputError, load
from dglsize.data import limits
from dglsize.data.duplicates import compound_groups, count_duplicates, representatives

ROWS = [
    ("Éthanol", "CCO", "active"),
    ("L-alanine", "C[C@H](N)C(=O)O", "inactive"),
    ("table salt", "[Na+].[Cl-]", "inactive"),
    ("butene", r"C/C=C\C", "active"),
    ("methane", "C", "active"),
    ("pyridine", "c1ccncc1", "inactive"),
]
HEADER = ("name", "smiles", "result")


def text(separator=",", header=HEADER, rows=ROWS, end="\n"):
    return "".join(separator.join(row) + end for row in [*([header] if header else []), *rows])


def sdf(hydrogens=True):
    records = []
    for name, smiles, label in ROWS:
        molecule = Chem.MolFromSmiles(smiles)
        molecule = Chem.AddHs(molecule) if hydrogens else molecule
        molecule = Chem.RenumberAtoms(molecule, list(reversed(range(molecule.GetNumAtoms()))))
        records.append(f"{name}{Chem.MolToMolBlock(molecule)}> <result>\n{label}\n\n$$$$\n")
    return "".join(records)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / name, **options)

    return read


SAVED = {
    "semicolons.csv": text(";"),
    "tabs.tsv": text("\t"),
    "tabs.CSV": text("\t"),
    "spaces.csv": text(" , "),
    "quoted.csv": text(rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "blank rows.csv": text(end="\n\n,,\n"),
    "title.csv": "Screen 7, exported in May\n\n" + text(),
    "title, padded.csv": "Screen 7;;\n;;\n" + text(";"),
    "excel hint.csv": "sep=;\n" + text(";"),
    "other titles.csv": "Screen 7\n" + text(header=("Name", "Structure", "Outcome")),
    "capitals.csv": text(
        header=("NAME", "SMILES", "Result"), rows=[*ROWS[:5], (*ROWS[5][:2], "INACTIVE")]
    ),
    "mac.csv": text(end="\r"),
    "bom.csv": text(end="\r\n").encode("utf-8-sig"),
    "windows.csv": text(";", end="\r\n").encode("cp1252"),
    "late accent.csv": ((" " * 999 + "\n") * 1100 + text()).encode("cp1252"),
    "unicode text.txt": text("\t", end="\r\n").encode("utf-16"),
    "packed.csv.gz": gzip.compress(text().encode()),
    "hydrogens.sdf": sdf(),
    "windows.sdf.gz": gzip.compress(sdf(False).replace("\n", "\r\n").encode("cp1252")),
    "header.smi": text(" ", ("smiles", "name", "result"), [(s, n, r) for n, s, r in ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them_give_the_same_dataset(read, name):
    clean, saved = read(text()), read(SAVED[name], name)
    assert (saved.checksum, saved.rejected) == (clean.checksum, ())
    assert saved.class_counts() == {"active": 3, "inactive": 3}
    assert [molecule.name for molecule in saved.molecules] == [row[0] for row in ROWS]


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.smi", " "), ("a.smi", "\t")])
def test_a_file_without_a_header_loses_no_row(read, name, separator):
    rows = [(smiles, label) for _, smiles, label in ROWS]
    assert read(text(separator, None, rows), name).checksum == read(text()).checksum


def test_a_workbook_and_a_dataframe(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read the next sheet"])
    sheet = book.create_sheet("results")
    for row in [["Screen 7"], [], HEADER, *ROWS]:
        sheet.append(row)
    book.save(tmp_path / "data.xlsx")
    frame = pd.DataFrame(ROWS, columns=HEADER)
    assert load(tmp_path / "data.xlsx").checksum == load(frame).checksum == read(text()).checksum

    book.copy_worksheet(sheet)
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(InputError, match="Several sheets"):
        load(tmp_path / "data.xlsx")


def test_bad_rows_are_reported_and_shift_no_others(read):
    bad = [("a", "C(C", "active"), ("b", "N(C)(C)(C)C", "active"), ("c", "", "active")]
    bad += [("d", "CC", "NA"), ("e", "CC O", "active"), ("f", "CC", "active", "more")]
    dataset = read(text(rows=[ROWS[0], *bad, *ROWS[1:]]))
    assert dataset.checksum == read(text()).checksum
    assert dataset.rows.tolist() == [1, 8, 9, 10, 11, 12]
    causes = "syntax", "valence", "no SMILES", "no label", "invalid", "more cells"
    for number, (rejected, cause) in enumerate(zip(dataset.rejected, causes, strict=True), start=2):
        assert rejected.row == number
        assert cause in rejected.reason


def test_remarks_and_spreadsheet_errors_are_not_classes(read):
    labels = ["#DIV/0!", "about 1", *"01" * 10]
    dataset = read("smiles,y\n" + "".join(f"CC,{label}\n" for label in labels))
    assert (dataset.class_counts(), len(dataset.rejected)) == ({"0": 10, "1": 10}, 2)


def test_a_dash_is_a_class_only_beside_a_plus(read):
    assert read("smiles,y\nCC,+\nCO,-\nCN,-\n").class_counts() == {"+": 1, "-": 2}
    assert read("smiles,y\nCC,1\nCO,0\nCN,-\n").rejected == ((3, "no label"),)


def test_commas_in_names_do_not_pass_for_the_separator(read):
    rows = [(f"1,2,{n}-tri, salt", smiles, label) for n, (_, smiles, label) in enumerate(ROWS)]
    for separator in ";\t":
        assert read(text(separator, rows=rows)).checksum == read(text()).checksum


def test_a_broken_sdf_record_keeps_its_place(read):
    dataset = read(sdf().replace(" Na ", " ?? "), "data.sdf")
    assert ([each.row for each in dataset.rejected], len(dataset)) == ([3], 5)


def endpoint(*values, separator=";"):
    return text(separator, ("smiles", "pIC50"), [("C" * n, v) for n, v in enumerate(values, 1)])


@pytest.mark.parametrize(
    "values",
    [
        ("6.5", "7", "1234.5", "-2e1", ">9", "<7"),
        ("6,5", "7,000", "1.234,5", "−20", "> 9", "<7"),
        ("6.5", "7.0", "1,234.5", "-20", "≥9", "<=6"),
    ],
)
def test_a_threshold_divides_a_numeric_endpoint(read, values):
    dataset = read(endpoint(*values, ">3", "pending", ""), threshold=7)
    assert (dataset.classes, dataset.labels.tolist()) == (("<7", ">=7"), [0, 1, 1, 0, 1, 0])
    causes = [each.reason for each in dataset.rejected]
    assert ["either side" in causes[0], "not a number" in causes[1], causes[2]] == [
        1,
        1,
        "no label",
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (endpoint("6.5", "7.1", "8"), {}, "numeric endpoint.*--threshold"),
        (endpoint(*map(str, range(40))), {}, "--threshold"),
        (endpoint("1,234", "7", "8"), {"threshold": 7}, "decimals or thousands"),
        (endpoint("1,5", "7.5", "8"), {"threshold": 7}, "mixes"),
        (text(), {"threshold": 7, "label_column": "result"}, "does not hold numbers"),
        ("smiles,a,b\nCC,0,1\nCO,1,0\n", {}, "--label-column: a, b"),
        ("parent,product,y\nCC,CO,1\nCN,CS,0\n", {}, "--smiles-column: parent, product"),
        ("smiles,y,y\nCC,0,1\nCO,1,0\n", {"label_column": "y"}, "Several columns are named"),
        ("smiles\nCC\nCO\n", {}, "No column seems to hold the labels"),
        (text(), {"label_column": "outcome"}, "name, smiles, result"),
        ('smiles,y\nCC,0\n"CO,1\nCN,0\n', {}, "Line 3 has a quote"),
        ("smiles,y\n", {}, "no rows"),
        ("", {}, "empty"),
        ("smiles,y\nC\0C,1\n", {}, "NUL"),
        ("smiles,y\nxx,1\n", {}, "No row can be used"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_cut_off_gzip_is_refused(read):
    with pytest.raises(InputError, match="cut off"):
        read(gzip.compress(text().encode())[:-12], "data.csv.gz")


def test_limits(read, monkeypatch):
    (long,) = read(f"smiles,y\n{'C' * 5001},1\nCC,0\n").rejected
    assert "limit" in long.reason
    monkeypatch.setattr(limits, "MAX_GRAPHS", 5)
    with pytest.raises(InputError, match="limit of 5 graphs"):
        read(text())


def test_duplicates_conflicts_and_salts(read):
    rows = [
        "CCO,1",
        "OCC,0",
        "[CH3:1]CO,1",
        "CC(=O)[O-].[Na+],0",
        "CC(=O)O,0",
        "CN,1",
        "NC,0",
        "CS,1",
    ]
    dataset = read("\n".join(["smiles,y", *rows]))
    groups = compound_groups(dataset)
    expected = {"duplicates": 4, "conflicting_labels": 2, "salts": 1, "salts_with_parent": 1}
    assert count_duplicates(dataset, groups) == expected
    assert representatives(dataset, groups).tolist() == [0, 4, 7]


def test_the_real_bbbp_table(mirror):
    table, ogb = load(f"{mirror}/csv/BBBP.csv"), load("BBBP")
    assert (len(table), len(table.rejected)) == (2039, 11)
    assert (table.labels == ogb.labels).all()
    assert (table.sizes == ogb.sizes).all()
    assert min(count_duplicates(table, compound_groups(table)).values()) > 0


def test_the_real_bace_table(mirror):
    assert load(f"{mirror}/csv/bace.csv").class_counts() == {"0": 822, "1": 691}


def test_the_real_hiv_table_has_two_candidate_labels(mirror):
    with pytest.raises(InputError, match="activity, HIV_active"):
        load(f"{mirror}/csv/HIV.csv")

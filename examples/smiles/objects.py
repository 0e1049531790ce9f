"""Turns a CSV file with a column "smiles" into objects for fzr, one a line.

    python3 objects.py molecules.csv > molecules.jsonl

The other columns are copied as they are.
"""
import csv
import json
import sys

from rdkit import Chem

with open(sys.argv[1], newline="", encoding="utf-8-sig") as file:
    rows = csv.DictReader(file)
    for row in rows:
        molecule = Chem.MolFromSmiles(row.pop("smiles"))
        if molecule is None or molecule.GetNumAtoms() == 0:
            sys.exit(f"{sys.argv[1]}:{rows.line_num}: this is no molecule")
        facts = [[atom.GetSymbol().lower(), f"a{atom.GetIdx()}"] for atom in molecule.GetAtoms()]
        for bond in molecule.GetBonds():
            facts.append([str(bond.GetBondType()).lower(), f"a{bond.GetBeginAtomIdx()}", f"a{bond.GetEndAtomIdx()}"])
        print(json.dumps({**row, "facts": facts}, separators=(",", ":")))

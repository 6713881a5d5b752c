"""Rewrites python.txt with what Python itself gives: python3 record.py

A case is a script, then "=> " and the repr of its last expression.
"""
import ast, csv, json, math, os, re, warnings

warnings.simplefilter("ignore")
file = os.path.join(os.path.dirname(os.path.abspath(__file__)), "python.txt")
cases = []
for case in open(file, encoding="utf-8").read().strip().split("\n\n"):
    source = case.split("\n=> ")[0]
    *steps, last = ast.parse(source).body
    names = {"__name__": "extension", "path": os.path, "re": re, "json": json, "csv": csv, "math": math}
    exec(compile(ast.Module(steps, []), "", "exec"), names)
    cases.append(f"{source}\n=> {eval(compile(ast.Expression(last.value), '', 'eval'), names)!r}\n")
open(file, "w", encoding="utf-8").write("\n".join(cases))

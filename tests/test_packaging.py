"""What pyproject.toml declares agrees with the pins, with our imports and with TRL."""

import ast
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}  # where a module's name is not its distribution's
# The code that may import from an extra. All other code has the base install only.
NEEDS_EXTRA = {
    "adapters/autogen": "autogen",
    "adapters/inspect.py": "inspect",
    "adapters/inspect_agent": "inspect",
    "adapters/openenv.py": "openenv",
    "agents/local": "local",
    "analysis/stats/ordinal.py": "bayes",
    "envs/reasoning/sources.py": "train",
    "sims/run/cluster.py": "ray",
    "training": "train",
}


def declared(*extras):
    """The requirements of the base install with these extras, and with those that they include."""
    found = []
    for line in PROJECT["dependencies"] + [line for extra in extras for line in EXTRAS[extra]]:
        requirement = Requirement(line)
        found += declared(*requirement.extras) if requirement.name == "curiogym" else [requirement]
    return set(found)


def names(requirements):
    return {canonicalize_name(each.name) for each in requirements}


def bounds(requirement, operator):
    return [Version(each.version) for each in requirement.specifier if each.operator == operator]


def imported(path):
    """The distributions that a file imports from, at its top or inside a function."""
    modules = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    outside = {name.partition(".")[0] for name in modules} - {"curiogym", *sys.stdlib_module_names}
    return {canonicalize_name(DISTRIBUTIONS.get(name, name)) for name in outside}


def test_every_requirement_has_a_floor():
    assert [str(each) for each in declared(*EXTRAS) if not bounds(each, ">=")] == []


def test_every_requirement_is_pinned_inside_its_range():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pairs = [line.split("==") for line in lines if line and not line.startswith("#")]
    pins = {canonicalize_name(name): version for name, version in pairs}
    for requirement in declared(*EXTRAS.keys() - {"vllm"}):  # `make` never installs vLLM
        pin = pins.get(canonicalize_name(requirement.name))
        assert pin and pin in requirement.specifier, f"{requirement} has the pin {pin}"


def test_every_library_that_we_import_is_declared():
    package = ROOT / "curiogym"
    for path in package.rglob("*.py"):
        extras = [extra for at, extra in NEEDS_EXTRA.items() if path.is_relative_to(package / at)]
        missing = imported(path) - names(declared(*extras))
        assert not missing, f"{path.relative_to(ROOT)} imports {sorted(missing)}"


def test_local_has_what_device_map_needs():
    assert "accelerate" in names(declared("local"))


def test_our_vllm_range_lies_inside_trls():
    try:
        of_trl = [Requirement(line) for line in metadata.requires("trl")]
    except metadata.PackageNotFoundError:
        pytest.skip("TRL is not installed")
    (theirs,) = (each for each in of_trl if each.name == "vllm")
    (ours,) = (each for each in declared("vllm") if each.name == "vllm")
    assert {each.operator for each in theirs.specifier} == {">=", "<"}, f"compare {theirs} anew"
    assert any(floor >= max(bounds(theirs, ">=")) for floor in bounds(ours, ">=")), theirs
    assert any(cap <= min(bounds(theirs, "<")) for cap in bounds(ours, "<")), theirs

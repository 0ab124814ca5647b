"""A fix in a long file with a noisy test run, in which most tool output repeats earlier output."""

from dshsuite.demo.script import Say, call
from dshsuite.demo.shell import run_python
from dshsuite.demo.stage import Stage

COUNTRIES = (
    "at", "be", "ch", "cz", "de", "dk", "es", "fi", "fr", "gr", "ie", "it", "nl", "no", "pl", "pt", "se",
)  # fmt: skip
WEIGHTS = range(1, 13)
MISTYPED = {"de": "7", "no": "11", "pt": "14", "se": "12"}
"""What four of the base prices should be. The file has them ten times too high."""


def _base_price(country: str) -> int:
    return int(MISTYPED.get(country, 5 + COUNTRIES.index(country)))


def _rates() -> str:
    function = '''
def shipping_{country}(parcel):
    """The price in euros of sending `parcel` to {name}."""
    if parcel.kilograms <= 0:
        raise ValueError("a parcel must weigh something")
    base_{country} = {base}
    surcharge = 4 if parcel.express else 0
    return base_{country} + 2 * parcel.kilograms + surcharge
'''
    return "\n".join(
        function.format(
            country=code, name=code.upper(), base=_base_price(code) * (10 if code in MISTYPED else 1)
        )
        for code in COUNTRIES
    ).lstrip()


def _test_script() -> str:
    """Return a script that checks the prices in the file and prints what a test runner would."""
    prices = {code: _base_price(code) for code in COUNTRIES}
    return f"""source, failed = open("rates.py").read(), 0
for country, price in {prices}.items():
    is_right = "base_%s = %d\\n" % (country, price) in source
    for kg in {WEIGHTS}:
        test = "tests/test_rates.py::test_shipping[%s-%dkg]" % (country, kg)
        print(test, "PASSED" if is_right else "FAILED")
        failed += not is_right
print("===== %d failed, %d passed =====" % (failed, {len(COUNTRIES) * len(WEIGHTS)} - failed))
raise SystemExit(failed > 0)
"""


def play(stage: Stage) -> None:
    session = stage.open(
        "Fix the shipping prices", "shipping", {"rates.py": _rates(), "test.py": _test_script()}
    )
    read, test = call("read", file_path="rates.py"), run_python("Run the tests", "test.py")
    steps = [test, read]
    for country, price in MISTYPED.items():
        wrong, right = f"base_{country} = {price}0", f"base_{country} = {price}"
        steps += [call("edit", file_path="rates.py", old_string=wrong, new_string=right), read, test]
    ending = Say("Four base prices had a stray zero. All tests pass now.")
    stage.act(
        session, "Some shipping prices are far too high. Find and fix them.", [*steps, ending], pace=1.5
    )

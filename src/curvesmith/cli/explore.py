"""`curvesmith explore`."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence

from curvesmith.cli.display import progress_bar
from curvesmith.cli.plots import check_plot, write_plot
from curvesmith.errors import Diagnostic, InputError, ProofFailedError, UsageError
from curvesmith.explore import modelling, plot, records, tables
from curvesmith.explore.combinations import Combination, Failure, combine
from curvesmith.explore.measuring import Measured, Row, measure_all


def run(options: Namespace) -> None:
    _check_usage(options)
    costs = modelling.read_costs(options.costs)
    combinations = combine(
        options.spec, options.kernel, options.target, options.settings, options.vary
    )
    results = (
        _model(options, combinations, costs) if options.model else _measure(options, combinations)
    )
    failures = [result for result in results if isinstance(result, Failure)]
    for failure in failures:
        if isinstance(failure.error, ProofFailedError):
            raise failure.error
    if len(failures) == len(results):
        raise InputError(Diagnostic("no combination works", help="each row says why"))


def _check_usage(options: Namespace) -> None:
    if options.costs is not None and not options.model:
        raise UsageError(Diagnostic("--costs prices the model alone", help="add --model"))
    if not options.vary and not options.model:
        way_out = "name a key, as in `--vary mul` or `--vary scalar=naf,ladder`, or add --model"
        raise UsageError(Diagnostic("there is nothing to compare", help=way_out))
    if options.plot is None:
        return
    if options.model:
        raise UsageError(Diagnostic("--plot needs sizes, which --model does not give"))
    check_plot(options.plot)


def _measure(options: Namespace, combinations: Sequence[Combination | Failure]) -> Sequence[Row]:
    with progress_bar("measuring") as progress:
        rows = measure_all(combinations, progress)
    warnings = (warning for row in rows if isinstance(row, Measured) for warning in row.warnings)
    for warning in {warning.message: warning for warning in warnings}.values():
        print(warning.render("warning"), file=sys.stderr)
    try:
        if options.plot and (measured := [row for row in rows if isinstance(row, Measured)]):
            write_plot(options.plot, plot.draw(measured))
    finally:  # the figures took long, and are not lost with the plot
        if options.json:
            print(json.dumps(records.measured_json(rows)))
        elif options.csv:
            print(records.measured_csv(rows), end="")
            print(tables.NO_PROOFS, file=sys.stderr)
        else:
            print(tables.measured_text(rows))
    return rows


def _model(
    options: Namespace, combinations: Sequence[Combination | Failure], costs: modelling.Costs
) -> Sequence[modelling.Ranking | Failure]:
    results: list[modelling.Ranking | Failure] = []
    with progress_bar("modelling") as progress:
        for index, combination in enumerate(combinations):
            progress(
                [", ".join(c.varied.values()) for c in combinations[index:]], len(combinations)
            )
            if isinstance(combination, Failure):
                results.append(combination)
            else:
                results.append(modelling.rank(combination, costs))
    if not options.vary and isinstance(results[0], Failure):
        raise results[0].error
    if options.json:
        print(json.dumps(records.modelled_json(results)))
    elif options.csv:
        print(records.modelled_csv(results), end="")
    else:
        print(tables.modelled_text(results, costs))
    return results

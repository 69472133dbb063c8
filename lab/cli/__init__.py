"""The `lab` command. It parses and prints, and imports what is slow only when a command runs."""

import click

from lab.cli import compare, importing, models, packet, report, run, runs, study, tryout
from lab.errors import LabError, explaining_os_errors, notes_of
from lab.run import patience
from lab.run.signals import Terminated
from lab.terminal.console import warn, write_utf8
from lab.terminal.streams import outliving_their_reader

INTERRUPTED, TERMINATED = 130, 143


class _Lab(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        write_utf8()
        patience.owns_the_process = True
        with outliving_their_reader():
            try:
                with explaining_os_errors():
                    return super().invoke(ctx)
            except LabError as error:
                warn(*error.problems, *notes_of(error))
                ctx.exit(error.exit_code)
            except (KeyboardInterrupt, Terminated) as stop:
                warn("", "Stopped. What was stored is kept, and the same command resumes.", *notes_of(stop))
                ctx.exit(TERMINATED if isinstance(stop, Terminated) else INTERRUPTED)


@click.group(cls=_Lab, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="prefix-lab")
def main() -> None:
    """Does a system prompt make a local model a better plan reviewer, or only a grumpier one?

    Exit codes: 0 done; 1 failed while running; 2 bad input; 3 a --strict check was not met; 130 interrupted;
    143 terminated.
    """


main.add_command(study.init)
main.add_command(importing.import_)
main.add_command(study.check)
main.add_command(models.pull)
main.add_command(models.doctor)
main.add_command(run.run)
main.add_command(tryout.try_)
main.add_command(runs.runs)
main.add_command(report.report)
main.add_command(compare.compare)
main.add_command(run.replay)
main.add_command(packet.packet)

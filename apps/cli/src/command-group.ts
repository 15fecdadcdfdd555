import { Command, type ParseOptionsResult } from 'commander';

const HELP = ['help', '--help', '-h'];

/**
 * Subcommands, of which the first runs when none is named. Commander's own default would also get a mistyped name, and
 * complain of too many arguments instead of suggesting the right one.
 */
export class CommandGroup extends Command {
  constructor(
    name: string,
    private readonly subcommands: readonly [Command, ...Command[]],
  ) {
    super(name);
    for (const command of subcommands) this.addCommand(command);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const [usual] = this.subcommands;
    const isNamed = [...HELP, ...this.subcommands.map((command) => command.name())].includes(args[0] ?? '');
    const firstOption = args.findIndex((arg) => arg.startsWith('-'));
    const hasSpareWord = (firstOption < 0 ? args.length : firstOption) > usual.registeredArguments.length;
    return super.parseOptions(isNamed || hasSpareWord ? args : [usual.name(), ...args]);
  }
}

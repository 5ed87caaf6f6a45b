import type { Command } from "commander";
import { CountersignError } from "../platform/errors.ts";
import type { StoreLocation } from "../platform/store/store.ts";
import { option, withStoreOptions } from "./options.ts";

const copies = () => import("../upkeep/copies.ts");

const currentKey = () => process.env.COUNTERSIGN_SECRET_KEY || undefined;

const print = (sentences: string[]) => console.log(sentences.join("\n"));

export function addUpkeepCommands(program: Command): void {
  withStoreOptions(program.command("backup"))
    .description("write the store to a file, while the server runs; the secret key is not in it")
    .argument("<file>", "a new file, such as countersign.backup.gz")
    .action(async (file: string, location: StoreLocation) => print(await (await copies()).backUp(location, file)));

  withStoreOptions(program.command("restore"))
    .description("fill an empty store from a backup, mark unfinished writes unknown, and pause tokens and policy")
    .argument("[file]", "a file that `backup` wrote")
    .addOption(option("--in-place", "only mark and pause, after the database or folder was restored by other means"))
    .action(
      async (file: string | undefined, { inPlace = false, ...location }: StoreLocation & { inPlace?: boolean }) => {
        if (inPlace === (file !== undefined))
          throw new CountersignError("invalid_input", "Give either a backup's file or --in-place.");
        const { restore, restoreInPlace } = await copies();
        print(await (file === undefined ? restoreInPlace(location) : restore(location, file, currentKey())));
      },
    );

  withStoreOptions(program.command("move"))
    .description("move the embedded store in --data into the empty PostgreSQL database at --database-url")
    .action(async (location: StoreLocation) => {
      if (!location.databaseUrl)
        throw new CountersignError("invalid_input", "Give --database-url, the PostgreSQL database to move into.");
      print(await (await copies()).move(location, currentKey()));
    });

  withStoreOptions(program.command("key").description("manage the secret key").command("rotate"))
    .description("replace the secret key with COUNTERSIGN_NEW_SECRET_KEY, or the key file with a generated one")
    .action(async (location: StoreLocation) => {
      const { rotateKey } = await import("../upkeep/rotate-key.ts");
      print(
        await rotateKey(location, { current: currentKey(), next: process.env.COUNTERSIGN_NEW_SECRET_KEY || undefined }),
      );
    });
}

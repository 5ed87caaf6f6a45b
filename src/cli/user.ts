import type { Command } from "commander";
import type { StoreLocation } from "../platform/store/store.ts";
import { option, withStoreOptions } from "./options.ts";
import { readPassword } from "./password.ts";

const onStore = (task: "addUser" | "resetPassword" | "resetTwoFactor") => async (options: StoreLocation) => {
  const { withStore, withUsedStore } = await import("../upkeep/stores.ts");
  const operator = await import("../people/operator.ts");
  const open = task === "addUser" ? withStore : withUsedStore;
  console.log(await open(options, (store) => operator[task](store, options, readPassword)));
};

export function addUserCommands(program: Command): void {
  const user = program.command("user").description("add people, and reset passwords and two-factor codes");
  const email = () => option("--email <email>", "the person's address").makeOptionMandatory();

  withStoreOptions(user.command("add"))
    .description("add a person, and the organization if it is new; the password comes on standard input")
    .addOption(email())
    .addOption(option("--org <name>", "the organization").makeOptionMandatory())
    .addOption(option("--role <role>", "admin, writer, approver, auditor or reader").makeOptionMandatory())
    .addOption(option("--name <name>", "the person's name"))
    .addOption(option("--keep-password", "keep an existing account's password, if you know who set it"))
    .action(onStore("addUser"));

  withStoreOptions(user.command("password"))
    .description("set a new password, from standard input, and end the person's sessions, tokens and two-factor codes")
    .addOption(email())
    .action(onStore("resetPassword"));

  withStoreOptions(user.command("reset-two-factor"))
    .description("turn a person's two-factor codes off, and sign them out everywhere")
    .addOption(email())
    .action(onStore("resetTwoFactor"));
}

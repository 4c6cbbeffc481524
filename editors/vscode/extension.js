// Starts `lmapps server`, which decides for itself which files hold prose.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SCHEMES = ["file", "untitled", "vscode-notebook-cell", "vscode-scm"];

exports.activate = async (context) => {
  const settings = workspace.getConfiguration("lmapps");
  const client = new LanguageClient(
    "lmapps",
    "lmapps spellfix",
    { command: settings.get("path"), args: ["server"] },
    {
      documentSelector: SCHEMES.map((scheme) => ({ scheme })),
      synchronize: { configurationSection: "lmapps" },
    },
  );
  context.subscriptions.push(client);
  await client.start();
};

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = (context) => {
  const server = { command: workspace.getConfiguration("fzr").get("path"), args: ["lsp"] };
  const watcher = workspace.createFileSystemWatcher("**/*.{fzr,fll,fis,fcl}");
  context.subscriptions.push(watcher);
  client = new LanguageClient("fzr", "fzr", server, {
    documentSelector: [{ language: "fzr" }],
    synchronize: { fileEvents: watcher },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("fzr").get("path"), args: ["lsp"] };
  client = new LanguageClient("fzr", "fzr", server, {
    documentSelector: [{ language: "fzr" }],
  });
  return client.start();
};

exports.deactivate = () => client?.stop();

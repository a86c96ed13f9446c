// @ts-check
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

const LANGUAGES = ['yaml', 'helm', 'helm-template', 'shellscript', 'cue', 'ini', 'properties'];

/** @type {LanguageClient | undefined} */
let client;

function start() {
  const settings = vscode.workspace.getConfiguration('kbguard');
  client = new LanguageClient(
    'kbguard',
    {
      command: settings.get('path', 'kbguard'),
      args: ['lsp', ...settings.get('arguments', [])],
    },
    {
      documentSelector: [
        ...LANGUAGES.map((language) => ({ scheme: 'file', language })),
        { scheme: 'file', pattern: '**/*.tpl' },
      ],
    },
  );
  return client.start();
}

async function stop() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration('kbguard')) {
        await stop();
        await start();
      }
    }),
  );
  return start();
}

module.exports = { activate, deactivate: stop };

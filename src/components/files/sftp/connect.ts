import ssh2, { type AnyAuthMethod, type Client, type ConnectConfig, type SFTPWrapper } from 'ssh2';
import { messageOf } from '../../../engine/mule-error.ts';
import type { BuildContext, ProjectFiles } from '../../../engine/spec/context.ts';
import { FileError } from '../engine/errors.ts';
import type { Session } from '../remote/remote-file-system.ts';
import { algorithmsFor } from './algorithms.ts';
import { Channel } from './channel.ts';
import { type HostKeys, knownHosts, rememberedKey } from './host-keys.ts';
import { type AuthenticationMethod, SFTP_ERRORS, type SftpLogin } from './login.ts';
import { throughProxy } from './proxy.ts';
import { SftpSession } from './session.ts';

const DEFAULT_METHODS: readonly AuthenticationMethod[] = ['publickey', 'password', 'keyboard-interactive'];

export async function connect(
  login: SftpLogin,
  address: string,
  { project, runtime }: BuildContext,
): Promise<Session> {
  const { host, port, knownHostsFile, sshConfigOverride, proxy, username = '' } = login;
  const client = new ssh2.Client();
  try {
    const keys = knownHostsFile
      ? knownHosts(fileOf(project, knownHostsFile).toString(), knownHostsFile, host, port)
      : await rememberedKey(runtime.state, host, port);
    const sftp = await logIn(client, keys, {
      host,
      port,
      username,
      readyTimeout: login.connectionTimeout,
      authHandler: attemptsOf(login, project),
      algorithms: algorithmsFor(
        sshConfigOverride ? fileOf(project, sshConfigOverride).toString() : '',
        keys.types,
      ),
      sock: proxy && (await throughProxy(proxy, login)),
    });
    const channel = new Channel(client, sftp, address, login.responseTimeout);
    const home = await channel.request<string>('find', '/~', (done) => sftp.realpath('.', done));
    return new SftpSession(channel, home);
  } catch (error) {
    client.destroy();
    if (error instanceof FileError) throw error;
    if ((error as { level?: string }).level === 'client-authentication') {
      throw SFTP_ERRORS.of('credentials', `${address} did not accept the password or key of "${username}"`);
    }
    throw SFTP_ERRORS.of('connection', `Cannot connect to ${address}: ${messageOf(error)}`, error);
  }
}

function logIn(client: Client, keys: HostKeys, config: ConnectConfig): Promise<SFTPWrapper> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<SFTPWrapper>((resolve, reject) => {
    function hostVerifier(key: Buffer, decide: (trusted: boolean) => void): void {
      keys
        .objection(key)
        .catch(messageOf)
        .then((objection) => {
          if (objection) reject(new Error(objection));
          decide(!objection);
        })
        .catch(reject);
    }
    client.on('error', reject);
    client.on('close', () => reject(new Error('the server closed the connection')));
    client.on('ready', () => {
      const tooSlow = (): void => reject(new Error('the server did not start SFTP in time'));
      if (config.readyTimeout) timer = setTimeout(tooSlow, config.readyTimeout);
      client.sftp((error, sftp) => (error ? reject(error) : resolve(sftp)));
    });
    client.connect({ ...config, hostVerifier }).setNoDelay(true);
  }).finally(() => clearTimeout(timer));
}

function attemptsOf(login: SftpLogin, project: ProjectFiles): AnyAuthMethod[] {
  const { identityFile, passphrase, password, username = '' } = login;
  const attempts = (login.methods?.length ? login.methods : DEFAULT_METHODS).flatMap(
    (type): AnyAuthMethod[] => {
      if (type === 'publickey' && identityFile) {
        const key = ssh2.utils.parseKey(fileOf(project, identityFile), passphrase);
        if (!(key instanceof Error)) return [{ type, username, key }];
        throw SFTP_ERRORS.of(
          'credentials',
          `The identityFile ${identityFile} cannot be used: ${key.message}`,
        );
      }
      if (password === undefined) return [];
      if (type === 'password') return [{ type, username, password }];
      if (type !== 'keyboard-interactive') return [];
      return [
        {
          type,
          username,
          prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
        },
      ];
    },
  );
  return attempts.length > 0 ? attempts : [{ type: 'none', username }];
}

function fileOf(project: ProjectFiles, path: string): Buffer {
  const bytes = project.resource(path);
  if (bytes) return Buffer.from(bytes);
  throw new Error(`${path} is neither among the app's resources nor on the disk`);
}

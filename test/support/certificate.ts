import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { scratchFolder } from './processes.ts';

/** The files of a self-signed certificate for 127.0.0.1. */
export function selfSignedCertificate() {
  const folder = scratchFolder();
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return { key, cert };
}

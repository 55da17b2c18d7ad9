import { createHash, generateKeyPairSync, randomBytes, sign, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import { encode as addressBytes } from '@leichtgewicht/ip-codec';

// X.509 (RFC 5280) in DER. Every run that names a service needs an authority before it starts, and a library for
// these two kinds of certificate takes ten times as long to load as they take to make.

const DAY_MS = 24 * 60 * 60 * 1000;
const OID = {
  ecdsaWithSha256: '2a8648ce3d040302',
  commonName: '550403',
  subjectKey: '551d0e',
  keyUsage: '551d0f',
  otherNames: '551d11',
  basicConstraints: '551d13',
  authorityKey: '551d23',
  extendedKeyUsage: '551d25',
  serverAuthentication: '2b06010505070301',
} as const;
const TRUE = Buffer.from('0101ff', 'hex');

/** Signs certificates for one sandbox. Its key never leaves our memory. */
export class Authority {
  readonly certificate: string;
  private readonly keys = newKeys();
  private readonly keyId = createHash('sha1').update(publicBytes(this.keys.publicKey)).digest();
  private readonly name = nameOf(`gateproof sandbox ${this.keyId.toString('hex', 0, 6)}`);

  constructor() {
    this.certificate = this.sign(this.name, this.keys.publicKey, [
      extension('basicConstraints', sequence(TRUE), TRUE),
      extension('keyUsage', der(0x03, Buffer.of(1, 0b110)), TRUE),
      extension('subjectKey', der(0x04, this.keyId)),
    ]);
  }

  /** For a server with these names or addresses. */
  issue(hosts: readonly string[]): { readonly key: string | Buffer; readonly cert: string } {
    const { publicKey, privateKey } = newKeys();
    const names = hosts.map((host) => (isIP(host) ? der(0x87, addressBytes(host)) : der(0x82, Buffer.from(host))));
    const cert = this.sign(nameOf('gateproof'), publicKey, [
      extension('otherNames', sequence(...names)),
      extension('extendedKeyUsage', sequence(oid('serverAuthentication'))),
      extension('authorityKey', sequence(der(0x80, this.keyId))),
    ]);
    return { cert, key: privateKey.export({ type: 'pkcs8', format: 'pem' }) };
  }

  private sign(subject: Buffer, key: KeyObject, extensions: readonly Buffer[]): string {
    const algorithm = sequence(oid('ecdsaWithSha256'));
    const version3 = der(0xa0, der(0x02, Buffer.of(2)));
    const serial = der(0x02, Buffer.of(1), randomBytes(15));
    const validity = sequence(timeOf(Date.now() - DAY_MS), timeOf(Date.now() + 30 * DAY_MS));
    const tail = der(0xa3, sequence(...extensions));
    const signed = sequence(version3, serial, algorithm, this.name, validity, subject, publicBytes(key), tail);
    const signature = der(0x03, Buffer.of(0), sign('sha256', signed, this.keys.privateKey));
    const lines = sequence(signed, algorithm, signature)
      .toString('base64')
      .replace(/.{1,64}/g, '$&\n');
    return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
  }
}

function newKeys(): { readonly publicKey: KeyObject; readonly privateKey: KeyObject } {
  return generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
}

function publicBytes(key: KeyObject): Buffer {
  return key.export({ type: 'spki', format: 'der' });
}

function der(tag: number, ...parts: readonly Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), content]);
}

function sequence(...parts: readonly Buffer[]): Buffer {
  return der(0x30, ...parts);
}

function oid(name: keyof typeof OID): Buffer {
  return der(0x06, Buffer.from(OID[name], 'hex'));
}

function extension(name: keyof typeof OID, value: Buffer, ...critical: readonly Buffer[]): Buffer {
  return sequence(oid(name), ...critical, der(0x04, value));
}

function nameOf(commonName: string): Buffer {
  return sequence(der(0x31, sequence(oid('commonName'), der(0x0c, Buffer.from(commonName)))));
}

function timeOf(ms: number): Buffer {
  const digits = new Date(ms).toISOString().replace(/[-:T]|\.\d+/g, '');
  return digits < '2050' ? der(0x17, Buffer.from(digits.slice(2))) : der(0x18, Buffer.from(digits));
}

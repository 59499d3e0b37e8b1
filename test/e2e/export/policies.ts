const directory = (path: string): object => ({ source: 'directory', path })

/** Names a folder in every way but as a marketplace's source, between two marketplaces that are other folders. */
export const onlyListing = (path: string): object => ({
  extraKnownMarketplaces: { near: { source: directory(`${path}-2`) } },
  strictKnownMarketplaces: [directory(path), { source: 'github', repo: 'a/b' }, { path, source: 'directory' }],
  permissions: { additionalDirectories: [path] },
  additionalMarketplaces: { far: { source: directory('/opt/far') } },
})

/** Declares it as another tool might: in UTF-16, with the path first, escaped slashes and one at the end. */
export function oddlyDeclaring(path: string): Buffer {
  const policy = { extraKnownMarketplaces: { site: { source: { path: `${path}/`, source: 'directory' } } } }
  const text = JSON.stringify(policy, null, '\t').replaceAll('/', '\\/').replaceAll('":', '" :\r\n')
  return Buffer.from(`\ufeff${text}`, 'utf16le')
}

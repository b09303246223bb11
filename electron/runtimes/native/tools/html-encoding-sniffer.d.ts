// The package has no types, and those published for it predate `xml` and `maxPrescanBytes`.
declare module 'html-encoding-sniffer' {
  export default function sniffEncoding(
    bytes: Uint8Array,
    options: {
      xml: boolean
      transportLayerEncodingLabel?: string
      defaultEncoding: string
      maxPrescanBytes?: number
    },
  ): string
}

export const durableState = `
`

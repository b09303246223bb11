export const customising = {}

// The parameters of tuning.conf.
#Tuning: {
	threads: int & >=1 & <=64
}
configuration: #Tuning
